// @ts-check
// Shows the finished pictures of an exported page, and moves them. It shares one script element with page.js.
"use strict";

const margin = 24;
const readableZoom = 0.6;

/** One picture at a time, in a pane for each side. The panes share a camera. */
class Sheet {
    constructor(/** @type {number} */ first)
    {
        this.first = first;
        this.picture = -1;
        /** @type {Camera} */
        this.camera = {x: 0, y: 0, zoom: 1};
        /** @type {Map<number, Camera>} Where the reader left each picture, if they moved it. */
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
        window.addEventListener("resize", () => this.restoreCamera());
    }

    get top() { return pictures[this.picture].top; }
    get view() { return this.panes[0].canvas.getBoundingClientRect(); }

    show(/** @type {number} */ index)
    {
        if (index === this.picture)
            return;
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
        this.restoreCamera();
    }

    /** A picture that the reader has not moved is placed for the window's present size. */
    restoreCamera()
    {
        const left = this.cameras.get(this.picture);
        this.move(left ?? this.opening());
        if (!left)
            this.cameras.delete(this.picture);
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
        this.cameras.set(this.picture, this.camera);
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
