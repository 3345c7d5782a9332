"""The classifiers and selectors of Tsatsishvili (2011) and Mitri et al. (2004)."""
