// @ts-check
// Shows the finished pictures of an exported page. The address says what is shown: #box-7, #inside-7 or #finding-2.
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

const margin = 24;
const readableZoom = 0.6;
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

/** One picture at a time, in a pane for each side. The panes share a camera. */
class Sheet {
    constructor(/** @type {number} */ first)
    {
        this.first = first;
        this.picture = -1;
        /** @type {Camera} */
        this.camera = {x: 0, y: 0, zoom: 1};
        /** @type {Map<number, Camera>} Where each picture was left. */
        this.cameras = new Map();
        this.panes = pictures[first].panes.map(() => {
            const content = make("g", {});
            return {content, canvas: make("svg", {class: "canvas"}, [content]), crumbs: make("nav", {class: "crumbs"})};
        });
        this.cut = make("p", {class: "cut"});
        this.legend = make("div", {class: "legend"});
        const panes = this.panes.map(pane => make("div", {class: "pane"}, [pane.crumbs, pane.canvas]));
        byId("sheets").append(
            make("section", {class: "sheet"}, [make("div", {class: "panes"}, panes), this.cut, this.legend]));
        this.panes.forEach(pane => listenToPointer(this, pane.canvas));
    }

    get top() { return pictures[this.picture].top; }
    get view() { return this.panes[0].canvas.getBoundingClientRect(); }

    show(/** @type {number} */ index)
    {
        if (index === this.picture)
            return;
        this.cameras.set(this.picture, this.camera);
        this.picture = index;
        const picture = pictures[index];
        this.panes.forEach((pane, side) => pane.content.innerHTML = markup[picture.panes[side]]);
        const [width, height] = picture.legendSize;
        const legend = make("svg", {width: `${width}`, viewBox: `0 0 ${width} ${height}`});
        legend.innerHTML = markup[picture.legend];
        this.legend.replaceChildren(legend);
        this.legend.toggleAttribute("hidden", markup[picture.legend] === "");
        this.cut.textContent = `The last ${picture.boxesCut.toLocaleString("en")} boxes of this picture are left out.`;
        this.cut.toggleAttribute("hidden", picture.boxesCut === 0);
        this.mark(-1, new Set());
        this.move(this.cameras.get(index) ?? this.opening());
    }

    /** Rings the selected box and the lit ones, and names the way to the selection above each pane. */
    mark(/** @type {number} */ selected, /** @type {Set<number>} */ lit)
    {
        const box = boxOf(selected);
        this.panes.forEach((pane, side) => {
            for (const element of pane.content.querySelectorAll("[data-place]")) {
                element.classList.toggle("selected", box >= 0 && placeOfElement(element) === box);
                element.classList.toggle("lit", lit.has(placeOfElement(element)));
            }
            const edges = pane.content.querySelectorAll("[data-from]");
            for (const edge of edges) {
                const ends = ["data-from", "data-to"].map(end => Number(edge.getAttribute(end)));
                if (edge.classList.toggle("selected", box >= 0 && ends.includes(box)))
                    edges[edges.length - 1].after(edge); // Above those that share its way.
            }
            const path = pathTo(places[selected]?.picture === this.picture ? selected : this.top);
            pane.crumbs.replaceChildren(...path.map(id => {
                const opens = places[id].inside >= 0 && id !== selected;
                return make("a", {href: `#${opens ? "inside" : "box"}-${id}`}, [places[id].titles[side]]);
            }));
        });
    }

    /** @returns {Camera} */
    fitting()
    {
        const [width, height] = pictures[this.picture].size;
        const {view} = this;
        const room = [view.width - 2 * margin, view.height - 2 * margin].map(length => Math.max(length, 1));
        const zoom = Math.min(room[0] / width, room[1] / height, 1.2);
        return {x: (view.width - width * zoom) / 2, y: (view.height - height * zoom) / 2, zoom};
    }

    /** A picture that cannot be read whole opens at its start. @returns {Camera} */
    opening()
    {
        const fitting = this.fitting();
        if (fitting.zoom >= readableZoom)
            return fitting;
        const {size, start} = pictures[this.picture];
        const room = [this.view.width, this.view.height];
        const across = model.runsRight ? 1 : 0;
        const zoom = Math.max(readableZoom, Math.min((room[across] - 2 * margin) / size[across], 1));
        const [x, y] = room.map((length, axis) => {
            const spare = length - size[axis] * zoom;
            return spare >= 0 ? spare / 2 : Math.max(spare - margin, Math.min(length / 2 - start[axis] * zoom, margin));
        });
        return {x, y, zoom};
    }

    /** Some of the picture always stays in sight. */
    move(/** @type {Camera} */ {x, y, zoom})
    {
        const [width, height] = pictures[this.picture].size;
        const {view} = this;
        x = Math.max(2 * margin - width * zoom, Math.min(x, view.width - 2 * margin));
        y = Math.max(2 * margin - height * zoom, Math.min(y, view.height - 2 * margin));
        this.camera = {x, y, zoom};
        for (const pane of this.panes)
            pane.content.setAttribute("transform", `translate(${x} ${y}) scale(${zoom})`);
        byId("zoom").textContent = `${Math.round(zoom * 100)}%`;
    }

    pan(/** @type {number} */ x, /** @type {number} */ y)
    {
        this.move({...this.camera, x: this.camera.x + x, y: this.camera.y + y});
    }

    /** Around a point of the pane. */
    zoomBy(/** @type {number} */ factor, x = this.view.width / 2, y = this.view.height / 2)
    {
        const {camera} = this;
        const zoom = Math.max(Math.min(this.fitting().zoom, 0.25), Math.min(camera.zoom * factor, 4));
        const growth = zoom / camera.zoom;
        this.move({x: x - (x - camera.x) * growth, y: y - (y - camera.y) * growth, zoom});
    }

    /** In the picture's own coordinates, which the panes share. */
    rectOf(/** @type {number} */ id)
    {
        const rings = this.panes.map(pane => pane.content.querySelector(`[data-place="${id}"] > .ring`));
        return /** @type {SVGRectElement|undefined} */ (rings.find(ring => ring))?.getBBox();
    }

    reveal(/** @type {number} */ id)
    {
        const rect = this.rectOf(id);
        if (!rect)
            return;
        const {view} = this;
        const {x, y} = this.camera;
        const zoom = this.camera.zoom < readableZoom ? 1 : this.camera.zoom;
        const width = Math.min(rect.width * zoom, view.width - 2 * margin);
        const height = Math.min(rect.height * zoom, view.height - 2 * margin);
        const [left, top] = [x + rect.x * zoom, y + rect.y * zoom];
        const isKept = zoom === this.camera.zoom;
        this.move({
            x: isKept && left >= 0 && left + width <= view.width ? x : (view.width - width) / 2 - rect.x * zoom,
            y: isKept && top >= 0 && top + height <= view.height ? y : (view.height - height) / 2 - rect.y * zoom,
            zoom,
        });
    }

    /** The nearest box in a direction, or with nothing selected the first one. */
    neighbourOf(/** @type {number} */ id, /** @type {number[]} */[x, y])
    {
        const centreOf = (/** @type {DOMRect} */ rect) => [rect.x + rect.width / 2, rect.y + rect.height / 2];
        const own = this.rectOf(id);
        const from = own ? centreOf(own) : pictures[this.picture].start;
        let best = {id: -1, cost: Infinity};
        for (const ring of this.panes.flatMap(pane => [...pane.content.querySelectorAll(".box > .ring")])) {
            const [right, down] =
                centreOf(/** @type {SVGRectElement} */ (ring).getBBox()).map((value, axis) => value - from[axis]);
            const along = right * x + down * y;
            const cost = Math.abs(along) + 2 * Math.abs(right * y - down * x);
            if ((along > 1 || !own) && cost < best.cost)
                best = {id: placeOfElement(ring.parentElement), cost};
        }
        return best.id;
    }
}

/** One pointer drags, two pinch, and the wheel pans unless Ctrl is held, as it is for a trackpad's pinch. */
function listenToPointer(/** @type {Sheet} */ sheet, /** @type {HTMLElement|SVGElement} */ element)
{
    const canvas = /** @type {SVGElement} */ (element);
    /** @type {Map<number, {x: number, y: number}>} */
    const pointers = new Map();
    const pointOf = (/** @type {MouseEvent} */ event) => {
        const corner = canvas.getBoundingClientRect();
        return {x: event.clientX - corner.x, y: event.clientY - corner.y};
    };
    let hasDragged = false;
    let pictureClicked = -1;
    canvas.addEventListener("pointerdown", event => {
        active = sheet;
        hasDragged = false;
        if (event.isPrimary)
            pointers.clear();
        pointers.set(event.pointerId, pointOf(event));
    });
    canvas.addEventListener("pointermove", event => {
        const from = pointers.get(event.pointerId);
        const to = pointOf(event);
        if (!from || event.buttons === 0 || (!hasDragged && Math.hypot(to.x - from.x, to.y - from.y) < 4))
            return;
        hasDragged = true;
        canvas.setPointerCapture(event.pointerId);
        canvas.classList.add("dragged");
        const other = [...pointers.values()].find(point => point !== from);
        const spanTo = (/** @type {typeof to} */ point) =>
            Math.hypot(point.x - (other?.x ?? 0), point.y - (other?.y ?? 0));
        if (other)
            sheet.zoomBy(spanTo(to) / Math.max(spanTo(from), 1), other.x, other.y);
        else
            sheet.pan(to.x - from.x, to.y - from.y);
        pointers.set(event.pointerId, to);
    });
    canvas.onpointerup = canvas.onpointercancel = event => {
        pointers.delete(event.pointerId);
        canvas.classList.remove("dragged");
    };
    canvas.addEventListener("wheel", event => {
        event.preventDefault();
        const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
        const [right, down] = [event.deltaX * unit, event.deltaY * unit];
        if (event.ctrlKey || event.metaKey)
            sheet.zoomBy(Math.exp(Math.max(-0.25, Math.min(-down / 100, 0.25))), pointOf(event).x, pointOf(event).y);
        else if (event.shiftKey && right === 0)
            sheet.pan(-down, 0);
        else
            sheet.pan(-right, -down);
    }, {passive: false});
    canvas.addEventListener("click", event => {
        // The first click of a double one may already have opened another picture.
        if (hasDragged || (event.detail > 1 && pictureClicked !== sheet.picture))
            return;
        pictureClicked = sheet.picture;
        const id = placeOfElement(/** @type {Element} */ (event.target).closest("[data-place]"));
        const rect = sheet.rectOf(id);
        const {x, y, zoom} = sheet.camera;
        const isOnArrow =
            rect && (pointOf(event).x - x) / zoom - rect.x < 22 && (pointOf(event).y - y) / zoom - rect.y < 28;
        if (id === sheet.top && isOnArrow)
            goUp();
        else if (id < 0 || id === sheet.top)
            go(`#inside-${sheet.top}`, true);
        else if (places[id].picture !== sheet.picture) // An end of an edge that comes from outside.
            go(`#box-${id}`);
        else if (places[id].inside >= 0 && (event.detail > 1 || isOnArrow))
            go(`#inside-${id}`);
        else
            go(`#box-${id}`, true, false);
    });
}

function findingRow(/** @type {Finding} */ finding)
{
    const words = [finding.headline, " ", make("span", {class: "remark"}, [finding.impact])];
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
    section.innerHTML = markup[details.markup];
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
