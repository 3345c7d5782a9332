// Opening a cell, and finding tracks and subgenres on the map. Follows tracks.js.

const map = document.getElementById("map");
const frame = document.getElementById("frame");
const toolbar = document.getElementById("toolbar");
const turned = matchMedia("(max-width: 40rem) and (orientation: portrait)"); // as in map.css
const panel = document.getElementById("panel");
const toList = document.getElementById("to-list");
const search = document.getElementById("search");
const status = document.getElementById("status");
const found = element("div", { id: "found", hidden: true });
const opened = document.getElementById("opened");
const cells = [...map.querySelectorAll(".cell")];
const legend = [...document.querySelectorAll(".legend button")];

const ARTISTS_LISTED = 20;
const CELLS_PER_ARTIST = 6;
const SUBGENRES_LISTED = 5;
const CELLS_AROUND = 6;
const MARGIN = 8; // in pixels, around cells that are brought into view
// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN = { ø: "o", ł: "l", æ: "ae", œ: "oe", ß: "ss", ð: "d", đ: "d", þ: "th" };

const labels = data.chips.map(([name]) => name);
const labelOf = (row) => labels[data.labelOf[row]];
const allRows = data.cellOf.map((_, row) => row);
const rowsByCell = groupBy(allRows, (row) => data.cellOf[row]);
const introduction = [...opened.children];
let searchable;
let showSought = () => opened.replaceChildren(...introduction);
let highlighted = new Set();

// Text without case, accents or punctuation, unless it has nothing else.
function fold(text) {
  const bare = text.replace(/['’‘`´ʼ.]/g, "").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const plain = bare.replace(/[^ -~]/gu, (letter) => PLAIN[letter] ?? letter).replaceAll("&", " and ");
  return plain.replace(/[^\p{L}\p{N}]+/gu, " ").trim() || text.trim();
}

const joined = (folded) => folded.replace(/^the /, "").replaceAll(" ", "");
const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);
const byArtist = (rows) => groupBy(rows, (row) => tracks[row].artist);

function press(buttons, chosen) {
  for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
}

function breakdown(rows) {
  const groups = largestFirst(groupBy(rows, labelOf));
  const lines = groups.slice(0, SUBGENRES_LISTED).map(([label, members]) => {
    const size = element("small", {}, counted(members.length, "track"));
    return element("li", { className: "row spread" }, subgenre(label), size);
  });
  return element("ul", { hidden: groups.length === 1 }, ...lines);
}

// Lists the tracks in the panel, where they can be saved as the playlist `name`.
function list(title, rows, name) {
  const heading = element("h2", {}, title);
  const size = note(`${counted(rows.length, "track")} by ${counted(byArtist(rows).size, "artist")}`);
  opened.replaceChildren(
    element("div", { className: "row spread" }, element("div", {}, heading, size), playlistButton(rows, name)),
    found,
    breakdown(rows),
    albumList(rows, (row) => [chip(labelOf(row))]),
  );
}

// The nearest cells that hold any tracks.
function cellsAround(cell) {
  const place = (index) => cells[index].transform.baseVal[0].matrix;
  const distance = (other) => Math.hypot(place(other).e - place(cell).e, place(other).f - place(cell).f);
  const others = [...rowsByCell.keys()].filter((other) => other !== cell);
  return others.sort((a, b) => distance(a) - distance(b)).slice(0, CELLS_AROUND);
}

function openCell(cell, isWidened = false) {
  const rows = rowsByCell.get(cell) ?? [];
  press(cells, cells[cell]);
  panel.scrollTop = 0;
  if (rows.length === 0) {
    opened.replaceChildren(element("h2", {}, "An empty cell"));
  } else {
    const sought = rows.filter((row) => highlighted.has(row));
    const name = `Around ${largestFirst(byArtist(sought.length ? sought : rows))[0][0] || "an unknown artist"}`;
    const soughtFirst = [...new Set([...sought, ...rows])];
    const around = cellsAround(cell).flatMap((other) => rowsByCell.get(other) ?? []);
    list(element("bdi", {}, name), isWidened ? [...soughtFirst, ...around] : soughtFirst, name);
    if (around.length > 0 && !isWidened) opened.firstChild.after(control("Add the cells around it", () => openCell(cell, true)));
  }
  opened.prepend(Object.assign(control("×", closeCell), { id: "close", ariaLabel: "Close this cell" }));
}

// Goes back to what was sought, or else to the introduction.
function closeCell() {
  cells.find((cell) => cell.getAttribute("aria-pressed") === "true")?.focus();
  press(cells, null);
  showSought();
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
  showSought = () => (rows.length > 0 ? list(title, rows, name) : opened.replaceChildren(...introduction));
  showSought();
  panel.scrollTop = found.scrollTop = 0;
  bringIntoView([...hits.keys()].map((cell) => cells[cell]));
}

function cellButton([cell, rows]) {
  const [[commonest]] = largestFirst(groupBy(rows, labelOf));
  const button = control(` ${counted(rows.length, "track")}`, () => {
    openCell(cell);
    bringIntoView([cells[cell]]);
    reveal(panel, cells[cell], "map");
  });
  button.prepend(chip(commonest));
  button.title = "Open their cell";
  return button;
}

function artistEntry([artist, rows]) {
  const homes = largestFirst(groupBy(rows, (row) => data.cellOf[row]));
  const buttons = homes.slice(0, CELLS_PER_ARTIST).map(cellButton);
  const heading = element("h3", {}, element("bdi", {}, artist || "Unknown artist"));
  return element("li", {}, heading, element("div", { className: "row" }, ...buttons));
}

// The first of these that finds anything: a subgenre as the legend counts it, a whole
// name or title, a phrase, all the words in any order, and letters within words.
function matching(query) {
  if (query === "") return [];
  const label = labels.find((name) => joined(fold(name)) === joined(query));
  if (label) return allRows.filter((row) => labelOf(row) === label);
  searchable ??= tracks.map(({ artist, album, title }, row) => {
    const fields = [artist, album, title, labelOf(row)].map(fold);
    return ` ${fields.join("\n ")}\n${fields.map(joined).join("\n")}\n`;
  });
  const words = query.split(" ").map((word) => ` ${word}`);
  for (const parts of [[`\n${joined(query)}\n`], [` ${query}`], words, [joined(query)]]) {
    const rows = allRows.filter((row) => parts.every((part) => searchable[row].includes(part)));
    if (rows.length > 0) return rows;
  }
  return [];
}

function find() {
  const typed = search.value.trim();
  const query = fold(typed);
  const rows = matching(query);
  const artists = largestFirst(byArtist(rows));
  const begun = artists.filter(([artist]) => joined(fold(artist)).startsWith(joined(query)));
  const listed = [...new Set([...begun, ...artists])].slice(0, ARTISTS_LISTED);
  found.replaceChildren(element("ul", { className: "albums" }, ...listed.map(artistEntry)));
  if (listed.length < artists.length) found.append(note("Type more to see the others."));
  found.hidden = rows.length === 0;

  let message = `${counted(rows.length, "track")} by ${counted(artists.length, "artist")}.`;
  if (rows.length === 0) message = query && "Nothing matches.";
  press(legend, null);
  highlight(rows, message, element("bdi", {}, `“${typed}”`), typed);
}

function toggleSubgenre(button) {
  const wasChosen = button.getAttribute("aria-pressed") === "true";
  const name = labels[button.value];
  search.value = "";
  find();
  if (wasChosen) return;
  const rows = allRows.filter((row) => labelOf(row) === name);
  press(legend, button);
  highlight(rows, `${name}: ${counted(rows.length, "track")}.`, subgenre(name), name);
}

// On a phone the map is turned, so that its long side runs down the screen.
function turn() {
  map.setAttribute("viewBox", map.dataset[turned.matches ? "turnedBox" : "box"]);
}

function showView(view) {
  map.dataset.view = view;
  for (const key of document.querySelectorAll("[id^=key-]")) key.hidden = key.id !== `key-${view}`;
}

turn();
turned.addEventListener("change", turn);
navigateByKeys(cells, () => Number(map.dataset.columns), () => turned.matches);
navigateByKeys(legend, () => getComputedStyle(legend[0].closest("ul")).gridTemplateColumns.split(" ").length);
cells.forEach((cell, index) =>
  cell.addEventListener("click", () => {
    openCell(index);
    reveal(panel, cell, "map");
  }),
);
for (const button of legend) button.addEventListener("click", () => toggleSubgenre(button));
for (const radio of document.getElementsByName("view")) {
  radio.addEventListener("change", () => showView(radio.value));
}
toList.addEventListener("click", () => reveal(panel, toList, "map"));
search.addEventListener("input", find);
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") found.querySelector("button")?.click();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target !== search) closeCell();
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
