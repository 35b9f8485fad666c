// @ts-check
// The panels and keys of an exported page. The address says what is shown: #box-7, #inside-7 or #finding-2.
"use strict";

/**
 * Numbers are positions in the model's lists or in the list of markup, and -1 is none.
 * @typedef {{markup: number, links: number[]}} Details
 * @typedef {{top: number, size: number[], start: number[], panes: number[], legend: number, legendSize: number[],
 *            boxesCut: number}} Picture
 * @typedef {{sheet: number, parent: number, picture: number, inside: number, names: string[], titles: string[],
 *            type: string, details: Details, isRow?: boolean, isLeftOut?: boolean}} Place
 * @typedef {{sign: string, colour: string, headline: string, impact: string, places: number[],
 *            details: Details}} Finding
 * @typedef {{sheets: number, runsRight: boolean, overview: Details, blamed: number, pictures: Picture[],
 *            places: Place[], findings: Finding[], findingCount: number}} Model
 * @typedef {{x: number, y: number, zoom: number}} Camera
 */

const maxResults = 100;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Model} */
const model = JSON.parse(byId("model").textContent ?? "");
/** @type {string[]} Twinscope's own markup, in which all text from a model's file is escaped. */
const markup = JSON.parse(byId("markup").textContent ?? "");
const {places, pictures, findings} = model;
const search = /** @type {HTMLInputElement} */ (byId("search"));

/** Strings among the children become text. */
function make(/** @type {string} */ tag, /** @type {Record<string, string>} */ attributes,
              /** @type {(Node|string)[]} */ children = [])
{
    const isSvg = tag === "svg" || tag === "g";
    const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, value);
    element.append(...children);
    return element;
}

/** The places from the top of a sheet down to this one. */
function pathTo(/** @type {number} */ id)
{
    const path = [];
    for (let at = id; at >= 0; at = places[at].parent)
        path.unshift(at);
    return path;
}

const placeOfElement = (/** @type {Element|null} */ element) => Number(element?.getAttribute("data-place") ?? -1);
const boxOf = (/** @type {number} */ id) => places[id]?.isRow ? places[id].parent : id;

function findingRow(/** @type {Finding} */ finding)
{
    const words = [finding.headline, " ", make("small", {}, [finding.impact])];
    return make("a", {class: "row", href: `#finding-${findings.indexOf(finding)}`}, [
        make("span", {class: "sign", style: `background: ${finding.colour}`}, [finding.sign]), make("span", {}, words)
    ]);
}

function resultRow(/** @type {number} */ id)
{
    const {titles, names, type} = places[id];
    const distinct = (/** @type {string[]} */ texts) => [...new Set(texts)].join(" → ");
    const where = distinct(names) === distinct(titles)
                      ? pathTo(id).slice(0, -1).map(at => places[at].titles[0]).join(" › ")
                      : distinct(names);
    const words = [distinct(titles), " ", make("span", {class: "remark"}, [type]), make("small", {}, [where])];
    return make("a", {class: "row", href: `#box-${id}`}, [make("span", {}, words)]);
}

/** Every word must be in a name or the type. Whole names come first, and then what matches by its own title. */
function placesMatching(/** @type {string} */ query)
{
    const words = query.split(/\s+/);
    /** @type {number[][]} */
    const ranks = [[], [], []];
    places.forEach((place, id) => {
        const [titles, names] = [place.titles, place.names].map(texts => texts.map(text => text.toLowerCase()));
        const matches = (/** @type {string[]} */ texts) => words.every(word => texts.some(text => text.includes(word)));
        if (place.picture >= 0 && matches([...titles, ...names, place.type.toLowerCase()]))
            ranks[titles.includes(query) || names.includes(query) ? 0 : matches(titles) ? 1 : 2].push(id);
    });
    return ranks.flat();
}

/** The results of the search, or else the findings. */
function fillList()
{
    const query = search.value.trim().toLowerCase();
    results = query ? placesMatching(query) : [];
    const rows = query ? results.slice(0, maxResults).map(resultRow) : findings.map(findingRow);
    const count = query ? results.length : model.findingCount;
    byId("list-title").textContent = `${query ? "Matches" : "Findings"} ${count.toLocaleString("en")}` +
                                     (rows.length < count ? `, of which the first ${rows.length} are listed` : "");
    byId("list").replaceChildren(...rows);
    byId("list").scrollTop = 0;
    byId("lists").hidden = !query && count === 0;
    byId("lists").classList.toggle("results", query !== "");
}

function detailsSection(/** @type {Details} */ details)
{
    const section = make("section", {});
    section.innerHTML = markup[details.markup].replace(/>[^<]+/g, text => text.replace(/\//g, "/<wbr>"));
    for (const link of section.querySelectorAll("a")) {
        const target = details.links[Number(link.getAttribute("href"))];
        if (target >= 0)
            link.setAttribute("href", `#box-${target}`);
        else
            link.removeAttribute("href");
    }
    return section;
}

/** The finding that is being followed, and then the place. */
function fillDetails(/** @type {Place|undefined} */ place)
{
    const finding = findings[currentFinding];
    const section = detailsSection(place?.details ?? model.overview);
    if (places[selected]?.inside >= 0)
        section.firstElementChild?.after(make("a", {class: "open", href: `#inside-${selected}`}, ["Open"]));
    if (place?.isLeftOut)
        section.firstElementChild?.after(
            make("p", {class: "cut"}, ["Its inside is left out, to keep the page small."]));
    const related = findings.filter(other => other !== finding && other.places.includes(selected));
    if (related.length > 0)
        section.append(make("h3", {}, ["Findings about it"]), ...related.map(findingRow));
    byId("details").replaceChildren(...(finding ? [detailsSection(finding.details)] : []), section);
    byId("details").scrollTop = 0;
}

/** Lights the results of the search or the places of the finding, and the closed boxes around them. */
function markPictures()
{
    const lit = new Set((results.length > 0 ? results : findings[currentFinding]?.places ?? []).flatMap(pathTo));
    sheets.forEach(sheet => sheet.mark(selected, lit));
    for (const row of byId("list").children)
        row.classList.toggle("current", row.getAttribute("href") === address);
    byId("list").querySelector(".current")?.scrollIntoView({block: "nearest"});
}

function showAddress(/** @type {string} */ wanted, reveals = true)
{
    address = wanted;
    const [, kind, number] = /^#(box|inside|finding)-(\d+)$/.exec(address) ?? [];
    currentFinding = kind === "finding" && findings[Number(number)] ? Number(number) : -1;
    lastFinding = currentFinding >= 0 ? currentFinding : lastFinding;
    const id = kind === "finding" ? findings[currentFinding]?.places[0] : Number(number);
    const place = /** @type {Place|undefined} */ (places[id]);
    const opens = place && place.inside >= 0 && (kind === "inside" || place.picture < 0);
    selected = place && !opens ? id : -1;
    if (place) {
        active = sheets[place.sheet];
        active.show(opens ? place.inside : place.picture);
    } else if (currentFinding < 0) {
        sheets.forEach(sheet => sheet.show(sheet.first));
    }
    if (selected >= 0 && reveals)
        active.reveal(boxOf(selected));
    fillDetails(place);
    markPictures();
    byId("up").toggleAttribute("disabled", places[active.top].parent < 0);
}

/** A step within one picture replaces the address, so that the browser's Back button leaves the picture. */
function go(/** @type {string} */ wanted, replaces = false, reveals = true)
{
    showAddress(wanted, reveals);
    if (replaces)
        location.replace(wanted);
    else
        location.hash = wanted;
}

function goUp()
{
    if (places[active.top].parent >= 0)
        go(`#box-${active.top}`);
}

function stepThroughList(/** @type {number} */ step)
{
    const rows = [...byId("list").children];
    const current = search.value.trim() ? rows.findIndex(row => row.classList.contains("current")) : lastFinding;
    if (rows.length > 0)
        go(rows[(Math.max(current, step < 0 ? 0 : -1) + step + rows.length) % rows.length].getAttribute("href") ?? "");
}

function clearSearch()
{
    search.value = "";
    fillList();
    markPictures();
    byId("sheets").focus();
}

function walk(/** @type {number[]} */ direction, /** @type {boolean} */ pans)
{
    const next = pans ? -1 : active.neighbourOf(boxOf(selected), direction);
    if (next >= 0)
        go(`#box-${next}`, true);
    else
        active.pan(-80 * direction[0], -80 * direction[1]);
}

/** @returns {(() => unknown)|undefined} */
function actionOf(/** @type {KeyboardEvent} */ {key, target, shiftKey, ctrlKey, metaKey, altKey})
{
    const find = () => {
        search.focus();
        search.select();
    };
    if (ctrlKey || metaKey || altKey)
        return key === "f" && !altKey ? find : undefined;
    if (target === search) {
        return {
            Enter: () => stepThroughList(shiftKey ? -1 : 1),
            ArrowDown: () => stepThroughList(1),
            ArrowUp: () => stepThroughList(-1),
            Escape: clearSearch,
        }[key];
    }
    if (key === "Enter" && target instanceof Element && target.matches("a, button"))
        return undefined;
    return {
        "/": find,
        "+": () => active.zoomBy(1.25),
        "=": () => active.zoomBy(1.25),
        "-": () => active.zoomBy(0.8),
        "0": () => active.move(active.fitting()),
        n: () => stepThroughList(1),
        N: () => stepThroughList(-1),
        ArrowUp: () => walk([0, -1], shiftKey),
        ArrowDown: () => walk([0, 1], shiftKey),
        ArrowLeft: () => walk([-1, 0], shiftKey),
        ArrowRight: () => walk([1, 0], shiftKey),
        Enter: () => places[selected]?.inside >= 0 && go(`#inside-${selected}`),
        Backspace: goUp,
        Escape: () => search.value ? clearSearch() : go(`#inside-${active.top}`, true),
    }[key];
}

byId("verdict").hidden = byId("verdict").textContent === "";
if (model.blamed >= 0)
    byId("headline").setAttribute("href", `#box-${model.blamed}`);
byId("sheets").classList.toggle("stacked", model.runsRight);
const sheets = Array.from({length: model.sheets}, (_, index) => new Sheet(index));
let active = sheets[0];
let address = "";
let selected = -1;
let currentFinding = -1;
let lastFinding = -1;
/** @type {number[]} */
let results = [];

byId("up").onclick = goUp;
byId("fit").onclick = () => sheets.forEach(sheet => sheet.move(sheet.fitting()));
byId("zoom-in").onclick = () => active.zoomBy(1.25);
byId("zoom-out").onclick = () => active.zoomBy(0.8);
search.oninput = () => {
    fillList();
    markPictures();
};
onhashchange = () => location.hash !== address && showAddress(location.hash);
document.addEventListener("click", event => {
    const link = /** @type {Element} */ (event.target).closest("a[href]");
    if (link && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        go(link.getAttribute("href") ?? "");
    }
    // After a click the keys belong to the picture again.
    if (event.detail > 0 && (link || event.target instanceof HTMLButtonElement))
        byId("sheets").focus();
});
document.addEventListener("keydown", event => {
    const action = actionOf(event);
    if (action) {
        event.preventDefault();
        action();
    }
});

fillList();
sheets.forEach(sheet => sheet.show(sheet.first));
showAddress(location.hash);
byId("sheets").focus();
