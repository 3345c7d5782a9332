// Opening a cell, and finding artists and subgenres on the map. Follows tracks.js.

const map = document.getElementById("map");
const search = document.getElementById("search");
const status = document.getElementById("status");
const found = document.getElementById("found");
const opened = document.getElementById("opened");
const cells = [...map.querySelectorAll(".cell")];
const legend = [...document.querySelectorAll(".legend button")];

const ARTISTS_LISTED = 20;
const CELLS_PER_ARTIST = 6;
const SUBGENRES_LISTED = 5;
// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN = { ø: "o", ł: "l", æ: "ae", œ: "oe", ß: "ss", ð: "d", đ: "d", þ: "th", "’": "'" };

const allRows = data.cellOf.map((_, row) => row);
const rowsByCell = groupBy(allRows, (row) => data.cellOf[row]);
const searchable = tracks.albums.map((names) => names.map(fold).join("\n"));
let highlighted = new Set();

function fold(text) {
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(/[^ -~]/gu, (letter) => PLAIN[letter] ?? letter).replace(/\s+/g, " ").trim();
}

const placeOf = (cell) => [Math.floor(cell / data.columns) + 1, (cell % data.columns) + 1];
const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);

function press(buttons, chosen) {
  for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
}

function breakdown(rows) {
  const groups = largestFirst(groupBy(rows, (row) => data.labelOf[row]));
  const lines = groups.slice(0, SUBGENRES_LISTED).map(([label, members]) => {
    const share = element("small", {}, `${Math.round((100 * members.length) / rows.length)}%`);
    return element("li", { className: "row spread" }, subgenre(label), share);
  });
  return element("ul", {}, ...lines);
}

function openCell(cell) {
  const rows = rowsByCell.get(cell) ?? [];
  const [row, column] = placeOf(cell);
  const heading = element("h2", {}, `Row ${row}, column ${column}`);
  press(cells, cells[cell]);
  if (rows.length === 0) {
    opened.replaceChildren(heading, note("No track lies in this cell."));
    return;
  }
  const albums = new Set(rows.map((member) => tracks.albumOf[member]));
  const size = note(`${counted(rows.length, "track")} from ${counted(albums.size, "album")}`);
  const save = playlistButton(rows, `map-row-${row}-column-${column}`);
  const soughtFirst = rows.toSorted((a, b) => highlighted.has(b) - highlighted.has(a));
  opened.replaceChildren(
    element("div", { className: "row spread" }, element("div", {}, heading, size), save),
    breakdown(rows),
    albumList(soughtFirst, (member) => [chip(data.labelOf[member])]),
  );
}

// Marks each cell with its number of these tracks. An empty message ends the search.
function highlight(rows, message) {
  const hits = groupBy(rows, (row) => data.cellOf[row]);
  highlighted = new Set(rows);
  map.classList.toggle("searching", message !== "");
  cells.forEach((cell, index) => {
    cell.classList.toggle("hit", hits.has(index));
    cell.querySelector(".hits text").textContent = hits.get(index)?.length ?? "";
  });
  status.textContent = message;
}

function cellButton([cell, rows]) {
  const [[commonest]] = largestFirst(groupBy(rows, (row) => data.labelOf[row]));
  const button = control(` ${counted(rows.length, "track")}`, () => openCell(cell));
  button.prepend(chip(commonest));
  button.title = `Open row ${placeOf(cell).join(", column ")}`;
  return button;
}

function artistEntry([artist, rows]) {
  const homes = largestFirst(groupBy(rows, (row) => data.cellOf[row]));
  const buttons = homes.slice(0, CELLS_PER_ARTIST).map(cellButton);
  const heading = element("h3", {}, element("bdi", {}, artist || "Unknown artist"));
  return element("li", {}, heading, element("div", { className: "row" }, ...buttons));
}

function findArtists() {
  const query = fold(search.value);
  const matches = searchable.map((text) => query !== "" && text.includes(query));
  const rows = allRows.filter((row) => matches[tracks.albumOf[row]]);
  const artists = largestFirst(groupBy(rows, artistOf));
  const exact = artists.filter(([artist]) => fold(artist) === query);
  const begun = artists.filter(([artist]) => fold(artist).startsWith(query));
  const listed = [...new Set([...exact, ...begun, ...artists])].slice(0, ARTISTS_LISTED);

  let message = `${counted(rows.length, "track")} by ${counted(artists.length, "artist")}.`;
  if (rows.length === 0) message = query && "No artist or album matches.";
  press(legend, null);
  highlight(rows, message);
  found.replaceChildren(element("ul", { className: "albums" }, ...listed.map(artistEntry)));
  if (listed.length < artists.length) found.append(note("Type more to see the others."));
  found.hidden = rows.length === 0;
}

function toggleSubgenre(label) {
  const wasChosen = legend[label].getAttribute("aria-pressed") === "true";
  search.value = "";
  findArtists();
  if (wasChosen) return;
  const rows = allRows.filter((row) => data.labelOf[row] === label);
  press(legend, legend[label]);
  highlight(rows, `${data.labels[label].name}: ${counted(rows.length, "track")}.`);
}

function showView(view) {
  map.dataset.view = view;
  for (const key of document.querySelectorAll("[id^=key-]")) key.hidden = key.id !== `key-${view}`;
}

navigateByKeys(cells, data.columns);
cells.forEach((cell, index) =>
  cell.addEventListener("click", () => {
    openCell(index);
    reveal(document.getElementById("panel"));
  }),
);
legend.forEach((button, label) => button.addEventListener("click", () => toggleSubgenre(label)));
for (const radio of document.getElementsByName("view")) {
  radio.addEventListener("change", () => showView(radio.value));
}
search.addEventListener("input", findArtists);
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") found.querySelector("button")?.click();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
