# The subgenres of metal. A user's file has the same keys:
#
#   aliases     other spellings
#   parent      what it is a kind of, or null
#   family      the head of its broad group; by default its parent's family, or itself
#   neighbours  what it may acceptably be taken for; without any, it has its parent's
#   blend       a fusion's other half, which counts as also right
#   filed under what `genre_parents` adds in place of its ancestors; empty for nothing
#   borders     styles beside it that may or may not be metal; as tags they say nothing
#   title       its form in a genre tag, where Title Case would be wrong
#
# On a subgenre of this file, a user's aliases and borders add, and the other keys replace.
# Case, accents, spaces, hyphens and a final "metal" never matter, so they need no alias.
# A one-word alias ("doom") says that the word means metal even alone in a genre tag.
# Neighbours are mutual, and are listed on both sides to keep each entry readable.
# Section numbers are those of Tsatsishvili (2011), whose influences gave the neighbours.

# Heavy and power (3.2.1 to 3.2.4)
heavy metal:
  aliases: [heavy, traditional heavy metal, traditional metal, trad metal, classic metal, true metal, nwothm]
  neighbours: [doom metal, power metal, progressive metal, thrash metal]
  borders: [hard rock]
nwobhm: {parent: heavy metal, aliases: [new wave of british heavy metal], title: NWOBHM}
glam metal: {parent: heavy metal, aliases: [hair metal, sleaze metal], borders: [glam rock]}
pop metal: {parent: glam metal}
epic metal: {parent: heavy metal, aliases: [epic heavy metal]}
african heavy metal: {parent: heavy metal}
speed metal: {parent: heavy metal, blend: thrash metal, aliases: [speed]}
neoclassical metal: {parent: heavy metal, blend: power metal, aliases: [shred]}
power metal:
  family: heavy metal
  aliases: [power, european power metal, melodic power metal]
  neighbours: [folk metal, heavy metal, melodic death metal, progressive metal, symphonic metal]
us power metal: {parent: power metal, blend: heavy metal, aliases: [uspm], title: US Power Metal}
symphonic power metal: {parent: power metal, blend: symphonic metal}
progressive power metal: {parent: power metal, blend: progressive metal, aliases: [prog power metal]}

# Thrash (3.2.5)
thrash metal:
  aliases: [thrash, trash metal, bay area thrash metal]
  neighbours: [black metal, death metal, heavy metal, metalcore]
crossover thrash: {parent: thrash metal, aliases: [crossover metal], borders: [thrashcore]}
groove metal:
  parent: thrash metal
  filed under:
  aliases: [post-thrash metal]
technical thrash metal: {parent: thrash metal, aliases: [tech thrash metal]}
progressive thrash metal: {parent: thrash metal, blend: progressive metal, aliases: [prog thrash metal]}
teutonic thrash metal: {parent: thrash metal, aliases: [german thrash metal]}
blackened thrash metal: {parent: thrash metal, blend: black metal, aliases: [black thrash metal]}

# Death (3.2.6, 3.2.7)
death metal:
  aliases: [death]
  neighbours: [black metal, deathcore, grindcore, thrash metal]
melodic death metal:
  parent: death metal
  aliases: [melodeath, melo death metal, mdm, gothenburg, extreme power metal]
  neighbours: [folk metal, metalcore, power metal]
old school death metal: {parent: death metal, aliases: [osdm]}
brutal death metal: {parent: death metal}
slam death metal: {parent: brutal death metal, aliases: [slam metal, slamming brutal death metal]}
technical death metal: {parent: death metal, aliases: [tech death metal]}
dissonant death metal: {parent: death metal, aliases: [dissodeath]}
progressive death metal: {parent: death metal, blend: progressive metal, aliases: [prog death metal]}
blackened death metal: {parent: death metal, blend: black metal, aliases: [black death metal]}
symphonic death metal: {parent: death metal, blend: symphonic metal}
industrial death metal: {parent: death metal, blend: industrial metal}
deathrash: {parent: death metal, blend: thrash metal, aliases: [death thrash metal]}
death 'n' roll: {parent: death metal, aliases: [death and roll], title: Death 'n' Roll}

# Grindcore (3.2.15)
grindcore:
  aliases: [grind]
  neighbours: [death metal, deathcore]
  borders: [crust, crust punk, d-beat, noisecore, powerviolence]
deathgrind: {parent: grindcore, blend: death metal}
goregrind: {parent: grindcore, blend: death metal}
pornogrind: {parent: goregrind}
crustgrind: {parent: grindcore}
cybergrind: {parent: grindcore}
mincecore: {parent: grindcore}
noisegrind: {parent: grindcore}

# Black (3.2.16)
black metal:
  aliases: [black, blackened metal]
  neighbours: [death metal, folk metal, thrash metal]
atmospheric black metal: {parent: black metal, aliases: [atmoblack, ambient black metal]}
depressive black metal: {parent: black metal, aliases: [dsbm, depressive suicidal black metal]}
dissonant black metal: {parent: black metal}
melodic black metal: {parent: black metal, aliases: [meloblack]}
symphonic black metal: {parent: black metal, blend: symphonic metal}
pagan black metal: {parent: black metal, blend: folk metal}
viking metal:
  parent: black metal
  filed under:
  blend: folk metal
post-black metal: {parent: black metal, blend: post-metal}
blackgaze: {parent: black metal, blend: post-metal}
war metal: {parent: black metal, blend: death metal, aliases: [bestial black metal]}
unblack metal: {parent: black metal, aliases: [christian black metal]}
national socialist black metal: {parent: black metal, aliases: [nsbm]}
blackened crust: {parent: black metal}
black 'n' roll: {parent: black metal, aliases: [black and roll], title: Black 'n' Roll}

# Doom, sludge and drone (3.2.8 to 3.2.11)
doom metal:
  aliases: [doom]
  neighbours: [gothic metal, heavy metal, sludge metal, stoner metal]
traditional doom metal: {parent: doom metal, aliases: [trad doom metal]}
epic doom metal: {parent: doom metal}
death-doom metal:
  parent: doom metal
  blend: death metal
  aliases: [death/doom metal, doom/death metal, doom-death metal]
funeral doom metal: {parent: doom metal}
drone metal: {parent: doom metal, aliases: [drone doom metal]}
doomgaze: {parent: doom metal, blend: post-metal}
stoner metal:
  family: doom metal
  aliases: [stoner, stoner rock, stoner doom metal]
  neighbours: [doom metal, sludge metal]
  borders: [desert rock, heavy psych]
sludge metal:
  family: doom metal
  aliases: [sludge, sludgecore, sludge doom metal]
  neighbours: [doom metal, post-metal, stoner metal]
atmospheric sludge metal: {parent: sludge metal, blend: post-metal}
southern metal: {parent: sludge metal, blend: stoner metal}
post-metal:
  family: doom metal
  neighbours: [progressive metal, sludge metal]

# Progressive and avant-garde (3.2.12, 3.2.14)
progressive metal:
  aliases: [prog metal, progressive extreme metal]
  neighbours: [avant-garde metal, heavy metal, post-metal, power metal]
technical metal: {parent: progressive metal, aliases: [tech metal, math metal]}
jazz metal: {parent: progressive metal}
djent: {parent: progressive metal, blend: metalcore}
thall: {parent: djent}
avant-garde metal:
  family: progressive metal
  aliases: [experimental metal]
  neighbours: [industrial metal, progressive metal]

# Metalcore (3.2.15)
metalcore:
  aliases: [metallic hardcore, hardcore metal]
  neighbours: [melodic death metal, nu metal, thrash metal]
  borders: [hardcore, hardcore punk, melodic hardcore, post-hardcore, screamo]
melodic metalcore: {parent: metalcore, blend: melodic death metal}
progressive metalcore: {parent: metalcore, blend: progressive metal}
mathcore: {parent: metalcore}
synthcore: {parent: metalcore, aliases: [electronicore, trancecore]}
deathcore:
  parent: metalcore
  neighbours: [death metal, grindcore]
downtempo deathcore: {parent: deathcore}

# Alternative, nu and industrial (3.2.13, 3.2.18)
alternative metal:
  aliases: [alt metal]
  neighbours: [industrial metal, nu metal]
  borders: [grunge, post-grunge]
funk metal: {parent: alternative metal, blend: nu metal}
nu metal:
  family: alternative metal
  aliases: [nu, new metal, neo metal, aggro metal]
  neighbours: [alternative metal, industrial metal, metalcore]
  borders: [rap rock]
rap metal: {parent: nu metal, aliases: [rapcore]}
trap metal: {parent: rap metal}
industrial metal:
  family: alternative metal
  neighbours: [alternative metal, avant-garde metal, nu metal]
  borders: [industrial rock]
cyber metal: {parent: industrial metal}
neue deutsche härte: {parent: industrial metal, aliases: [ndh, neue deutsche haerte]}

# Gothic and symphonic (3.2.17)
gothic metal:
  aliases: [goth metal, suomi metal]
  neighbours: [doom metal, symphonic metal]
symphonic metal:
  family: gothic metal
  aliases: [orchestral metal, operatic metal, symphonic extreme metal]
  neighbours: [gothic metal, power metal]
  borders: [symphonic rock]

# Folk
folk metal:
  neighbours: [black metal, melodic death metal, power metal]
celtic metal: {parent: folk metal}
medieval metal: {parent: folk metal, aliases: [mittelalter-metal]}
oriental metal: {parent: folk metal}
pagan metal: {parent: folk metal, blend: black metal}

# Named for their lyrics or their pop, on top of any of the sounds above
christian metal: {aliases: [white metal]}
kawaii metal: {}
trance metal: {}
