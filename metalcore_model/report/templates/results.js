// Opening the cells of confusion matrices, saving playlists, and choosing a result. Follows tracks.js.

const results = [...document.querySelectorAll(".result")];

function describeCell(cell, guesses) {
  const { truth, guess, kind } = cell.dataset;
  const [row, column] = [truth, guess].map((name) => guesses.classes.indexOf(name));
  const places = [...guesses.rows.keys()].filter((at) => guesses.truth[at] === row && guesses.guess[at] === column);
  places.sort((a, b) => guesses.confidence[b] - guesses.confidence[a]);
  const confidence = new Map(places.map((at) => [guesses.rows[at], guesses.confidence[at]]));
  const rows = [...confidence.keys()];
  const outcome = truth === guess ? [" recognised"] : [" taken for ", subgenre(guess)];
  const heading = element("h2", {}, subgenre(truth), ...outcome);
  if (rows.length === 0) return [heading, note("No tracks.")];

  const save = playlistButton(rows, `${truth} as ${guess}`);
  return [
    heading,
    element("div", { className: "row spread" }, note(`${counted(rows.length, "track")}: ${kind}`), save),
    albumList(rows, (each) => [element("small", {}, `confidence ${confidence.get(each).toFixed(2)}`)]),
  ];
}

results.forEach((result) => {
  const guesses = JSON.parse(result.dataset.guesses);
  const cells = [...result.querySelectorAll(".matrix td")];
  const panel = result.querySelector(".panel");
  result.querySelector(".disagreements .spread")?.append(playlistButton(guesses.disagreements.flat(), "disagreements"));
  navigateByKeys(cells, () => cells[0].parentElement.querySelectorAll("td").length);
  for (const cell of cells) {
    cell.addEventListener("click", () => {
      result.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
      cell.setAttribute("aria-selected", true);
      panel.replaceChildren(...describeCell(cell, guesses));
      reveal(panel, cell, "matrix");
    });
  }
});

document.getElementById("chooser")?.addEventListener("change", ({ target }) => {
  results.forEach((result, number) => (result.hidden = number !== target.selectedIndex));
});
