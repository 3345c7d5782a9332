// Lists of tracks, and playlists of them. Users' text only ever becomes text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const tracks = data.tracks.map(([number, title, file]) => {
  const [artist, album, folder] = data.albums[number];
  return { artist, album, title: title || file, path: folder + file };
});
const chips = new Map(data.chips.map(([name, code, colour, ink]) => [name, { code, colour, ink }]));
const TRACKS_PER_STEP = 300;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function control(label, onclick) {
  return element("button", { type: "button", className: "control", onclick }, label);
}

function note(...children) {
  return element("p", { className: "note" }, ...children);
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function chip(name) {
  const { code, colour, ink } = chips.get(name);
  const node = element("span", { className: "chip", title: name }, code);
  node.style.setProperty("--colour", colour);
  node.style.setProperty("--ink", ink);
  return node;
}

function subgenre(name) {
  return element("span", { className: "subgenre" }, chip(name), element("bdi", {}, name));
}

function groupBy(values, keyOf) {
  const groups = new Map();
  for (const value of values) {
    const key = keyOf(value);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(value);
  }
  return groups;
}

function albumEntry(rows, decorate) {
  const { artist, album } = tracks[rows[0]];
  const heading = element("h3", {}, element("bdi", {}, artist || "Unknown artist"));
  if (album) heading.append(element("span", {}, " · ", element("bdi", {}, album)));
  const lines = rows.map((row) =>
    element("li", {}, element("bdi", {}, tracks[row].title), ...decorate(row)),
  );
  return element("li", {}, heading, element("ul", {}, ...lines));
}

const byAlbum = (rows) => groupBy(rows, (row) => `${tracks[row].artist}\0${tracks[row].album}`);
// The order of lists and playlists alike: each album stands where its first track does.
const inOrderShown = (rows) => [...byAlbum(rows).values()].flat();

// Built a step at a time, so that even a huge list opens at once.
// `decorate(row)` gives the nodes that follow a track's title.
function albumList(rows, decorate) {
  const waiting = inOrderShown(rows);
  const list = element("ul", { className: "albums" });
  const more = control("", showMore);

  function showMore() {
    for (const members of byAlbum(waiting.splice(0, TRACKS_PER_STEP)).values()) {
      list.append(albumEntry(members, decorate));
    }
    more.textContent = `Show more (${waiting.length.toLocaleString("en")} left)`;
    more.hidden = waiting.length === 0;
  }

  showMore();
  return element("div", {}, list, more);
}

function playlist(rows) {
  const entries = inOrderShown(rows).map((row) => {
    const { artist, title, path } = tracks[row];
    const name = [artist, title].filter(Boolean).join(" - ");
    const oneLine = name.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ");
    return `#EXTINF:-1,${oneLine}\n${path}\n`;
  });
  return `#EXTM3U\n${entries.join("")}`;
}

function playlistButton(rows, name) {
  return control("Save as M3U", () => {
    const file = new Blob([playlist(rows)], { type: "audio/x-mpegurl" });
    element("a", { href: URL.createObjectURL(file), download: `${name}.m3u` }).click();
  });
}

// Shows a panel from its start. On a narrow screen it lies below what was clicked, so the
// page scrolls to it, and a button leads back to `origin`.
function reveal(panel, origin, name) {
  panel.scrollTop = 0;
  if (getComputedStyle(panel).position === "sticky") return;
  const before = scrollY;
  const back = control(`↑ Back to the ${name}`, () => {
    back.remove();
    origin.focus({ preventScroll: true });
    scrollTo(0, before);
  });
  back.classList.add("back");
  panel.querySelector(".back")?.remove();
  panel.prepend(back);
  panel.scrollIntoView();
}

// A grid is one tab stop: arrow keys move in it, and Enter or Space clicks.
// A grid that `isTurned` is drawn with its rows running down.
function navigateByKeys(cells, columnsOf, isTurned = () => false) {
  const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  let stop = cells[0];
  cells.forEach((cell, index) => {
    cell.tabIndex = cell === stop ? 0 : -1;
    cell.addEventListener("focus", () => {
      stop.tabIndex = -1;
      stop = cell;
      stop.tabIndex = 0;
    });
    cell.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key in STEPS) {
        const [across, down] = isTurned() ? STEPS[event.key].toReversed() : STEPS[event.key];
        const columns = columnsOf();
        const column = (index % columns) + across;
        if (column >= 0 && column < columns) cells[index + across + down * columns]?.focus();
      } else if (event.key === "Enter" || event.key === " ") {
        cell.dispatchEvent(new MouseEvent("click"));
      } else {
        return;
      }
      event.preventDefault();
    });
  });
}
