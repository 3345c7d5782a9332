// Opening the cells of confusion matrices, saving playlists, and choosing a result. Follows tracks.js.

const results = [...document.querySelectorAll(".result")];

function describeCell(result, matrix, index) {
  const size = matrix.labels.length;
  const truth = matrix.labels[Math.floor(index / size)];
  const guess = matrix.labels[index % size];
  const percents = new Map();
  matrix.cells.forEach((cell, at) => {
    if (cell === index) percents.set(matrix.rows[at], matrix.percents[at]);
  });
  const rows = [...percents.keys()];
  const outcome = truth === guess ? [" recognised"] : [" taken for ", subgenre(guess)];
  const heading = element("h2", {}, subgenre(truth), ...outcome);
  if (rows.length === 0) return [heading, note("No tracks.")];

  const kind = result.querySelectorAll(".matrix td")[index].firstElementChild.classList[1];
  const meaning = result.querySelector(`[data-kind=${kind}]`).textContent;
  const save = playlistButton(rows, `${data.labels[truth].name} as ${data.labels[guess].name}`);
  return [
    heading,
    element("div", { className: "row spread" }, note(`${counted(rows.length, "track")}: ${meaning}`), save),
    albumList(rows, (row) => [element("small", { title: "Confidence" }, `${percents.get(row)}%`)]),
  ];
}

results.forEach((result, number) => {
  const matrix = data.results[number];
  const cells = [...result.querySelectorAll(".matrix td")];
  const panel = result.querySelector(".panel");
  result.querySelector(".disagreements .spread")?.append(playlistButton(matrix.disagreements, "disagreements"));
  navigateByKeys(cells, matrix.labels.length);
  cells.forEach((cell, index) =>
    cell.addEventListener("click", () => {
      result.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
      cell.setAttribute("aria-selected", true);
      panel.replaceChildren(...describeCell(result, matrix, index));
      reveal(panel);
    }),
  );
});

document.getElementById("chooser")?.addEventListener("change", ({ target }) => {
  results.forEach((result, number) => (result.hidden = number !== target.selectedIndex));
});
