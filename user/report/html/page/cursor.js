// SPDX-License-Identifier: BSD-2-Clause
// The frame under the pointer or the arrow keys: its outline, its tooltip, and zooming to it.
import { find } from "./dom.js";
import { ROW_HEIGHT } from "./flame.js";
import { addPlace, describeLabel, hideTooltip, showTooltip } from "./tooltip.js";
/** @import { Box } from "./boxes.js" */
/** @import { Flame } from "./flame.js" */
/** @import { Update } from "./state.js" */

export class Cursor {
  /** @type {Box | undefined} */
  #box;
  /** Whether keys put the cursor where it is. It then stays on its frame when the boxes move. */
  #isHeld = false;
  #flame;
  #update;

  /**
   * @param {Flame} flame
   * @param {Update} update
   */
  constructor(flame, update) {
    const { scroller } = flame;

    this.#flame = flame;
    this.#update = update;
    scroller.onmousemove = (event) => this.#moveTo(flame.boxAt(event), event);
    scroller.onmouseleave = () => this.#isHeld || this.#moveTo(undefined);
    scroller.onfocus = () => {
      if (scroller.matches(":focus-visible"))
        this.hold(this.#box ?? flame.zoomed);
    };
    scroller.onblur = () => this.#moveTo(undefined);
    scroller.addEventListener("wheel", () => this.#moveTo(undefined), { passive: true });
    scroller.onclick = (event) => {
      const box = flame.boxAt(event);

      if (box)
        update({ zoom: box.path() });
    };
  }

  /** Call this when the boxes have moved. */
  refresh() {
    const flame = this.#flame;

    if (!this.#box)
      return;
    if (!this.#isHeld || document.activeElement !== flame.scroller) {
      this.#moveTo(undefined);
      return;
    }
    const box = flame.tree.follow(this.#box.path());

    this.hold(flame.boxesAt(box.depth).includes(box) ? box : flame.zoomed);
  }

  /**
   * Brings a box into view, and puts the cursor on it.
   * @param {Box} box
   * @param {number} [rows] How many rows on each side of it come into view too.
   */
  hold(box, rows = 1) {
    if (!box.weight) {
      this.#moveTo(undefined);
      return;
    }
    this.#flame.reveal(box, rows);
    this.#moveTo(box);
  }

  /**
   * Handles a key, and returns whether it is one that the cursor uses.
   * @param {string} key
   */
  press(key) {
    const { zoomed, tree } = this.#flame, box = this.#box ?? zoomed;

    if (key.startsWith("Arrow") && zoomed.weight) {
      this.#flame.scroller.focus();
      this.hold(this.#neighbour(box, key) ?? box);
    } else if (key === "Enter") {
      this.#update({ zoom: box.path() });
    } else if (key === "Backspace") {
      this.#update({ zoom: zoomed.path().slice(0, -1) });
    } else if (key === "f" && tree.profile.isFunction(box.label)) {
      this.#update({ focus: box.label, zoom: [] });
    } else {
      return false;
    }
    return true;
  }

  /**
   * @param {Box} box
   * @param {string} key
   */
  #neighbour(box, key) {
    const row = this.#flame.boxesAt(box.depth), step = key === "ArrowLeft" ? -1 : 1;
    /** @param {Box[]} boxes */
    const beside = (boxes) => boxes.includes(box) ? boxes[boxes.indexOf(box) + step] : undefined;

    // Past the end of the row are the siblings that are too narrow to be drawn.
    if (key === "ArrowLeft" || key === "ArrowRight")
      return box.depth > this.#flame.zoomed.depth ?
        beside(row) ?? beside(box.parent?.children ?? []) : box;
    if ((key === "ArrowUp") === this.#flame.tree.inverted)
      return box.parent;
    return this.#flame.boxesAt(box.depth + 1).find((other) => other.parent === box) ??
      (row.includes(box) ? box.children?.[0] : undefined);
  }

  /**
   * @param {Box | undefined} box
   * @param {MouseEvent} [event]
   */
  #moveTo(box, event) {
    const outline = find("#cursor");

    this.#box = box;
    this.#isHeld = Boolean(box) && !event;
    outline.hidden = !box;
    if (!box) {
      hideTooltip();
      return;
    }
    const { left, top, width } = this.#flame.boundsOf(box);

    Object.assign(outline.style, {
      left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${ROW_HEIGHT - 1}px`,
    });
    if (!event)
      outline.scrollIntoView({ block: "nearest" });
    const corner = event ?? outline.getBoundingClientRect();

    showTooltip(this.#describe(box), corner.x, corner.y + (event ? 0 : ROW_HEIGHT / 2));
  }

  /** @param {Box} box */
  #describe(box) {
    const { tree } = this.#flame, { profile, slice } = tree;
    const values = slice.drawn.nodes[tree.measure];
    const tip = describeLabel(profile, slice, box.label, (weights, measure) =>
      measure === "self" ? tree.selfOf(box, weights) : tree.totalOf(box, weights));

    if (profile.isFunction(box.label) && !profile.isDiff) {
      const heaviest = box.sources.reduce((best, node, i) =>
        values[node] > values[box.sources[best]] ? i : best, 0);

      addPlace(tip, profile, slice, box.nodes[heaviest], box.nodes);
    }
    return tip;
  }
}
