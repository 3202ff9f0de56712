// SPDX-License-Identifier: BSD-2-Clause
// Lays out and paints the flame graph. The canvas is only as high as the window, and a tall element
// behind it does the scrolling, so depth costs nothing.
import { Surface, find, themeColour } from "./dom.js";
import { changeColour } from "./legend.js";
import { formatCount } from "./unit.js";
/** @import { Box, BoxTree } from "./boxes.js" */
/** @import { Matches } from "./matches.js" */

// In pixels.
export const ROW_HEIGHT = 18;
const NARROWEST_BOX = 0.6;
const NARROWEST_TEXT = 24;
const TEXT_INDENT = 4;
const READABLE_WIDTH = 80;
const MARK_SIZE = 3;

/** How many callers of a zoomed frame stay in view when its callees need the room. */
const CALLERS_IN_VIEW = 2;

/**
 * @typedef {object} Row
 * @property {Box[]} boxes
 * @property {{ start: number, weight: number, count: number }[]} crumbs
 *   Runs of boxes that are too narrow to tell apart.
 * @property {Box[]} marks The boxes among the crumbs that lead to a match.
 */

export class Flame {
  scroller = find("#flame");
  #surface = new Surface("#flame canvas");
  /** @type {Row[]} */
  #rows = [];
  /** How far the root is scrolled out of sight. */
  #offset = 0;
  #width = 0;
  #height = 0;
  /** @type {Matches | null} */
  #matches = null;

  /** @param {BoxTree} tree */
  constructor(tree) {
    this.tree = tree;
    this.zoomed = tree.root;
    this.scroller.addEventListener("scroll", () => {
      // A resize moves the scroll bar too, and show() then puts it back.
      if (this.scroller.clientHeight !== this.#height)
        return;
      this.#offset = this.#flip(this.scroller.scrollTop, this.#height);
      this.#paint();
    });
  }

  /**
   * @param {BoxTree} tree
   * @param {Box} zoomed
   * @param {Matches | null} matches
   */
  show(tree, zoomed, matches) {
    const hasMoved = zoomed.depth !== this.zoomed.depth || zoomed.label !== this.zoomed.label;

    if (tree.inverted !== this.tree.inverted || tree.root.label !== this.tree.root.label)
      this.#offset = 0;
    this.tree = tree;
    this.zoomed = zoomed;
    this.#matches = matches;
    this.#height = this.scroller.clientHeight;
    this.#width = this.scroller.offsetWidth;
    this.#rows = this.#layOut();
    find("#flame-rows").style.height = `${this.#fullHeight()}px`;
    this.#surface.canvas.style.height = "0";
    // Only now is it known whether there is a scroll bar.
    this.#width = this.scroller.clientWidth;
    this.#scrollTo(hasMoved ? (zoomed.depth - CALLERS_IN_VIEW) * ROW_HEIGHT : this.#offset);
  }

  #fullHeight() {
    return Math.max(this.#rows.length * ROW_HEIGHT, this.#height);
  }

  /**
   * Converts a band's distance from the top to its distance from the root's edge, or back.
   * @param {number} distance
   * @param {number} size
   */
  #flip(distance, size) {
    return this.tree.inverted ? distance : this.#fullHeight() - size - distance;
  }

  /** @param {number} offset */
  #scrollTo(offset) {
    this.#offset = Math.max(0, Math.min(offset, this.#fullHeight() - this.#height));
    this.scroller.scrollTop = this.#flip(this.#offset, this.#height);
    this.#paint();
  }

  /**
   * @param {Box} box
   * @param {number} rows How many rows on each side of the box come into view with it.
   */
  reveal({ depth }, rows) {
    const margin = Math.min(rows * ROW_HEIGHT, this.#height / 3), at = depth * ROW_HEIGHT;

    this.#scrollTo(
      Math.min(Math.max(this.#offset, at + ROW_HEIGHT + margin - this.#height), at - margin));
  }

  /**
   * The box to zoom to so that a box can be read: the present one if it will do, and otherwise the
   * one nearest to the root.
   * @param {Box} box
   */
  zoomFor(box) {
    const heaviest = box.weight * this.#width / READABLE_WIDTH;
    let zoomed = box;

    while (zoomed !== this.zoomed && zoomed.parent && zoomed.parent.weight <= heaviest)
      zoomed = zoomed.parent;
    return zoomed;
  }

  /**
   * @param {Row} row
   * @param {Box[]} children The heaviest first, so the crumbs are one run at the end.
   */
  #addChildren(row, children) {
    const least = NARROWEST_BOX * this.zoomed.weight / Math.max(this.#width, 1);
    const last = children[children.length - 1];
    let i = 0;

    while (i < children.length && children[i].weight >= least)
      row.boxes.push(children[i++]);
    if (i === children.length)
      return;
    const { start } = children[i], count = children.length - i;

    row.crumbs.push({ start, weight: last.start + last.weight - start, count });
    for (; this.#matches && i < children.length; i++) {
      // Thousands of marks can share a pixel, and one of them is enough.
      const isCovered = children[i].start - (row.marks.at(-1)?.start ?? -Infinity) < 2 * least;

      if (!isCovered && this.#matches.leadsToMatch(children[i]))
        row.marks.push(children[i]);
    }
  }

  #layOut() {
    /** @type {Row[]} */
    const rows = [];

    if (!this.zoomed.weight)
      return rows;
    for (let /** @type {Box | null} */ box = this.zoomed; box; box = box.parent)
      rows.push({ boxes: [box], crumbs: [], marks: [] });
    rows.reverse();
    for (;;) {
      /** @type {Row} */
      const row = { boxes: [], crumbs: [], marks: [] };

      for (const parent of rows[rows.length - 1].boxes)
        this.#addChildren(row, this.tree.childrenOf(parent));
      if (!row.boxes.length && !row.crumbs.length)
        return rows;
      rows.push(row);
    }
  }

  /** @param {{ start: number, weight: number }} span */
  #extentOf({ start, weight }) {
    const scale = this.#width / this.zoomed.weight;

    return {
      left: Math.max(0, (start - this.zoomed.start) * scale),
      width: Math.min(this.#width, weight * scale),
    };
  }

  /**
   * A box's position within the element that scrolls.
   * @param {Box} box
   */
  boundsOf(box) {
    return { ...this.#extentOf(box), top: this.#flip(box.depth * ROW_HEIGHT, ROW_HEIGHT) };
  }

  /**
   * Finds the box at a point, even one that is too narrow to be drawn by itself.
   * @param {MouseEvent} event
   */
  boxAt({ clientX, clientY }) {
    const { left, top } = find("#flame-rows").getBoundingClientRect();
    const row = this.#rows[Math.floor(this.#flip(clientY - top, 1) / ROW_HEIGHT)];
    const at = this.zoomed.start + (clientX - left) / this.#width * this.zoomed.weight;
    /** @param {Box} box */
    const isHit = (box) => box.start <= at && at < box.start + box.weight;

    if (!row || clientX - left >= this.#width)
      return undefined;
    return row.boxes.find(isHit) ??
      this.#rows[this.#rows.indexOf(row) - 1]?.boxes.find(isHit)?.children?.find(isHit);
  }

  /** @param {number} depth */
  boxesAt(depth) {
    return this.#rows[depth]?.boxes ?? [];
  }

  /** @param {Box} box */
  #colourOf(box) {
    const { tree } = this, { diff } = tree.slice;

    return diff ? changeColour(tree.totalOf(box, diff.before), tree.totalOf(box, diff.after)) :
      tree.profile.shadeOf(box.label).colour;
  }

  #paint() {
    const surface = this.#surface, { ink, labels } = this.tree.profile;
    const narrow = themeColour("narrow"), dim = themeColour("dim"), match = themeColour("match");
    const top = this.#flip(this.#offset, this.#height);
    const end = Math.min(this.#rows.length, (this.#offset + this.#height) / ROW_HEIGHT);
    // A diff's colours must still show, so a match is only underlined.
    const underlines = Boolean(this.tree.slice.diff);

    surface.clear(this.#width, this.#height, 12);
    for (let depth = Math.max(0, Math.floor(this.#offset / ROW_HEIGHT)); depth < end; depth++) {
      const y = this.#flip(depth * ROW_HEIGHT, ROW_HEIGHT) - top;
      /** @type {(colour: string, text: string, left: number, width: number) => void} */
      const write = (colour, text, left, width) => surface.write(colour, text,
        left + TEXT_INDENT, y + ROW_HEIGHT / 2, width - TEXT_INDENT - 3);

      for (const crumbs of this.#rows[depth].crumbs) {
        const { left, width } = this.#extentOf(crumbs);

        surface.fill(narrow, left, y, width, ROW_HEIGHT - 1);
        if (width >= 4 * NARROWEST_TEXT)
          write(dim, `${formatCount(crumbs.count)} narrow frames`, left, width);
      }
      for (const box of this.#rows[depth].boxes) {
        const { left, width } = this.#extentOf(box), gap = width > 3 ? 1 : 0;
        const isMatch = this.#matches?.has(box);
        const isFaded = this.#matches ? !isMatch : depth < this.zoomed.depth;

        surface.context.globalAlpha = isFaded ? 0.22 : 1;
        surface.fill(isMatch && !underlines ? match : this.#colourOf(box), left, y, width - gap,
          ROW_HEIGHT - 1);
        surface.context.globalAlpha = 1;
        if (isMatch && underlines)
          surface.fill(match, left, y + ROW_HEIGHT - 1 - MARK_SIZE, width - gap, MARK_SIZE);
        if (width >= NARROWEST_TEXT)
          write(isFaded ? dim : ink, labels.name[box.label], left, width);
      }
      for (const box of this.#rows[depth].marks)
        surface.fill(match, Math.min(this.#extentOf(box).left, this.#width - MARK_SIZE), y,
          MARK_SIZE, ROW_HEIGHT - 1);
    }
  }
}
