// Opening a cell, and finding tracks and subgenres on the map. Follows tracks.js.

const map = document.getElementById("map");
const frame = document.getElementById("frame");
const toolbar = document.getElementById("toolbar");
const panel = document.getElementById("panel");
const toList = document.getElementById("to-list");
const search = document.getElementById("search");
const status = document.getElementById("status");
const found = document.getElementById("found");
const opened = document.getElementById("opened");
const cells = [...map.querySelectorAll(".cell")];
const legend = [...document.querySelectorAll(".legend button")];

const ARTISTS_LISTED = 20;
const CELLS_PER_ARTIST = 6;
const SUBGENRES_LISTED = 5;
const MARGIN = 8; // in pixels, around cells that are brought into view
// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN = { ø: "o", ł: "l", æ: "ae", œ: "oe", ß: "ss", ð: "d", đ: "d", þ: "th", "’": "'" };

const allRows = data.cellOf.map((_, row) => row);
const rowsByCell = groupBy(allRows, (row) => data.cellOf[row]);
const introduction = [...opened.children];
let searchable;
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

// Lists the tracks in the panel, where they can be saved as the playlist `name`.
function list(title, rows, name) {
  const heading = element("h2", {}, title);
  const size = note(`${counted(rows.length, "track")} from ${counted(byAlbum(rows).size, "album")}`);
  opened.replaceChildren(
    element("div", { className: "row spread" }, element("div", {}, heading, size), playlistButton(rows, name)),
    breakdown(rows),
    albumList(rows, (row) => [chip(data.labelOf[row])]),
  );
}

function openCell(cell) {
  const rows = rowsByCell.get(cell) ?? [];
  const [row, column] = placeOf(cell);
  const title = `Row ${row}, column ${column}`;
  press(cells, cells[cell]);
  panel.scrollTop = 0;
  if (rows.length === 0) {
    opened.replaceChildren(element("h2", {}, title), note("No track lies in this cell."));
  } else {
    const soughtFirst = rows.toSorted((a, b) => highlighted.has(b) - highlighted.has(a));
    list(title, soughtFirst, `map-row-${row}-column-${column}`);
  }
}

function boundsOf(nodes) {
  const boxes = nodes.map((node) => node.getBoundingClientRect());
  const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
  const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
  return new DOMRect(left, top, right - left, bottom - top);
}

// Shrinks the map if these cells lie too far apart for the screen, and scrolls to them.
function bringIntoView(nodes) {
  map.style.width = map.style.minWidth = "";
  if (nodes.length === 0) return;
  const top = toolbar.offsetHeight + MARGIN;
  const bottom = visualViewport.height - MARGIN;
  const { width, height } = boundsOf(nodes);
  const zoom = Math.min((frame.clientWidth - MARGIN) / width, (bottom - top) / height);
  if (zoom < 1) map.style.width = map.style.minWidth = `${zoom * boundsOf([map]).width}px`;
  const box = boundsOf(nodes);
  const view = boundsOf([frame]);
  frame.scrollBy((box.left + box.right - view.left - view.right) / 2, 0);
  // Back up to the top of the map, unless the cells need the page further down.
  scrollBy(0, Math.max(box.bottom - bottom, Math.min(view.top - top, 0)));
}

// Marks each cell with its number of these tracks, and lists them under `title`.
// An empty message ends the search.
function highlight(rows, message, title, name) {
  const hits = groupBy(rows, (row) => data.cellOf[row]);
  highlighted = new Set(rows);
  map.classList.toggle("searching", message !== "");
  cells.forEach((cell, index) => {
    cell.classList.toggle("hit", hits.has(index));
    cell.querySelector(".hits text").textContent = hits.get(index)?.length ?? "";
  });
  press(cells, null);
  status.textContent = message;
  toList.hidden = rows.length === 0;
  if (rows.length === 0) opened.replaceChildren(...introduction);
  else list(title, rows, name);
  panel.scrollTop = found.scrollTop = 0;
  bringIntoView([...hits.keys()].map((cell) => cells[cell]));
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

// The tracks that hold the whole phrase in one field or, if none does, all its words.
function matching(query) {
  if (query === "") return [];
  if (!searchable) {
    const albums = tracks.albums.map((names) => names.map(fold).join("\n"));
    const labels = data.labels.map(({ name }) => fold(name));
    const textOf = (row) => [albums[tracks.albumOf[row]], fold(titleOf(row)), labels[data.labelOf[row]]];
    searchable = allRows.map((row) => textOf(row).join("\n"));
  }
  const holding = (parts) => allRows.filter((row) => parts.every((part) => searchable[row].includes(part)));
  const rows = holding([query]);
  return rows.length > 0 ? rows : holding(query.split(" "));
}

function find() {
  const typed = search.value.trim();
  const query = fold(typed);
  const rows = matching(query);
  const artists = largestFirst(groupBy(rows, artistOf));
  const exact = artists.filter(([artist]) => fold(artist) === query);
  const begun = artists.filter(([artist]) => fold(artist).startsWith(query));
  const listed = [...new Set([...exact, ...begun, ...artists])].slice(0, ARTISTS_LISTED);
  found.replaceChildren(element("ul", { className: "albums" }, ...listed.map(artistEntry)));
  if (listed.length < artists.length) found.append(note("Type more to see the others."));
  found.hidden = rows.length === 0;

  let message = `${counted(rows.length, "track")} by ${counted(artists.length, "artist")}.`;
  if (rows.length === 0) message = query && "Nothing matches.";
  press(legend, null);
  highlight(rows, message, element("bdi", {}, `“${typed}”`), typed);
}

function toggleSubgenre(label) {
  const wasChosen = legend[label].getAttribute("aria-pressed") === "true";
  search.value = "";
  find();
  if (wasChosen) return;
  const rows = allRows.filter((row) => data.labelOf[row] === label);
  const { name } = data.labels[label];
  press(legend, legend[label]);
  highlight(rows, `${name}: ${counted(rows.length, "track")}.`, subgenre(label), name);
}

function showView(view) {
  map.dataset.view = view;
  for (const key of document.querySelectorAll("[id^=key-]")) key.hidden = key.id !== `key-${view}`;
}

navigateByKeys(cells, data.columns);
cells.forEach((cell, index) =>
  cell.addEventListener("click", () => {
    openCell(index);
    reveal(panel, opened);
  }),
);
legend.forEach((button, label) => button.addEventListener("click", () => toggleSubgenre(label)));
for (const radio of document.getElementsByName("view")) {
  radio.addEventListener("change", () => showView(radio.value));
}
toList.addEventListener("click", () => reveal(panel));
search.addEventListener("input", find);
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") found.querySelector("button")?.click();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
