// SPDX-License-Identifier: BSD-2-Clause
// Stacks tracks on one axis of time, on which a range can be selected.
import { Surface, element, find, setPressed } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
/** @import { Time } from "./profile.js" */
/** @import { ThreadSet, TickRange, Update } from "./state.js" */
/** @import { Track } from "./tracks.js" */

// In pixels. A shorter drag is a click.
const SHORTEST_DRAG = 3;

export class Timeline {
  area = find("#tracks");
  #surface = new Surface("#tracks canvas");
  /** @type {Track[]} */
  #tracks = [];
  /** @type {TickRange | null} */
  #range = null;
  /** @type {PointerEvent | null} */
  #dragStart = null;
  /** The ticks that fill the width. */
  #window;
  /** The track that the keys describe. The first track is the axis, and stands for none. */
  #row = 0;
  #time;
  #update;

  /**
   * @param {Time} time
   * @param {Update} update
   */
  constructor(time, update) {
    this.#time = time;
    this.#window = { from: 0, to: time.ticks };
    this.#update = update;
    find("#show-timeline").hidden = false;
    this.area.onpointerdown = (event) => {
      if (event.button)
        return;
      this.#dragStart = event;
      this.area.setPointerCapture(event.pointerId);
      hideTooltip();
    };
    this.area.onpointermove = (event) => this.#dragStart ? this.#drag(event) : this.#hover(event);
    this.area.onpointerup = (event) => this.#drag(event);
    this.area.onlostpointercapture = () => {
      this.#dragStart = null;
    };
    this.area.onpointerleave = hideTooltip;
    this.area.onkeydown = (event) => this.#press(event);
    this.area.onblur = () => {
      this.#row = 0;
      find("#track-cursor").hidden = true;
    };
  }

  /**
   * @param {(width: number) => Track[]} make Gets the width of all ticks together, in pixels.
   * @param {ThreadSet | null} chosen
   * @param {TickRange | null} window
   */
  show(make, chosen, window) {
    const { from, to } = this.#window = window ?? { from: 0, to: this.#time.ticks };
    const width = this.area.clientWidth, scale = width / (to - from);
    const tracks = this.#tracks = make(scale * this.#time.ticks);
    let top = 0;

    find("#track-names").replaceChildren(...tracks.map((track) => this.#name(track, chosen)));
    this.#surface.clear(width, this.area.clientHeight, 11);
    this.#surface.scroll(from * scale);
    for (const track of tracks) {
      track.paint(this.#surface, top, scale);
      top += track.height;
    }
  }

  /** @param {TickRange | null} range */
  showRange(range) {
    const marker = find("#range"), { from, to } = this.#window;

    this.#range = range;
    this.#tracks.forEach((track, i) => {
      if (track.nameIn)
        Object.assign(find("#track-names").children[i],
          { textContent: track.nameIn(range), title: track.nameIn(range) });
    });
    marker.hidden = !range;
    if (this.#row)
      this.#describeRow();
    if (!range)
      return;
    marker.style.left = `${100 * (range.from - from) / (to - from)}%`;
    marker.style.width = `${100 * (range.to - range.from) / (to - from)}%`;
  }

  /**
   * @param {Track} track
   * @param {ThreadSet | null} chosen
   */
  #name({ name, height, threads, isPart }, chosen) {
    const made = element(threads ? "button" : "div",
      { title: name, className: isPart ? "part" : "" }, name);

    made.style.height = `${height}px`;
    made.style.lineHeight = `${(height - 2) / name.split("\n").length}px`;
    if (threads) {
      made.onclick = () => this.#update({ thread: threads === chosen ? null : threads });
      setPressed(made, threads === chosen);
    }
    return made;
  }

  /**
   * The pointer's position in ticks, with a fraction.
   * @param {PointerEvent} event
   */
  #tickAt({ clientX }) {
    const { left, width } = this.area.getBoundingClientRect(), { from, to } = this.#window;

    return Math.max(from, Math.min(from + (clientX - left) / width * (to - from), to - 0.01));
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    if (!this.#dragStart)
      return;
    const ends = [this.#tickAt(this.#dragStart), this.#tickAt(event)].map(Math.floor);
    const isClick = Math.abs(event.clientX - this.#dragStart.clientX) < SHORTEST_DRAG;
    const range = { from: Math.min(...ends), to: Math.max(...ends) + 1 };

    this.#update({ range: isClick ? null : range });
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    let y = event.clientY - this.area.getBoundingClientRect().top;
    const track = this.#tracks.find(({ height }) => (y -= height) < 0);
    const tip = track?.describe(this.#tickAt(event));

    if (tip)
      showTooltip(tip, event.x, event.y);
    else
      hideTooltip();
  }

  /** Marks the keys' track, and shows its tooltip for the middle of the range. */
  #describeRow() {
    const row = this.#row = Math.max(1, Math.min(this.#row, this.#tracks.length - 1));
    const { from, to } = this.#range ?? this.#window, tick = (from + to) / 2;
    const track = this.#tracks[row], marker = find("#track-cursor"), shown = this.#window;

    marker.hidden = false;
    Object.assign(marker.style, {
      left: `${100 * (tick - shown.from) / (shown.to - shown.from)}%`,
      top: `${this.#tracks.slice(0, row).reduce((sum, { height }) => sum + height, 0)}px`,
      height: `${track.height - 2}px`,
    });
    const { left, bottom } = marker.getBoundingClientRect();

    showTooltip(track.describe(tick) ?? { heading: track.name, note: ["Nothing here"], rows: [] },
      left, bottom);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      event.preventDefault();
      this.#row += event.key === "ArrowUp" ? -1 : 1;
      this.#describeRow();
      return;
    }
    const { from: first, to: end } = this.#window, stride = Math.ceil((end - first) / 50);
    const step = event.key === "ArrowLeft" ? -stride : event.key === "ArrowRight" ? stride : 0;

    if (!step || event.altKey)
      return;
    const { from, to } = this.#range ??
      { from: first - step, to: first + Math.ceil((end - first) / 10) - step };
    const shift = Math.max(first - from, Math.min(step, end - to));

    event.preventDefault();
    this.#update({
      range: event.shiftKey && this.#range ?
        { from, to: Math.max(from + 1, Math.min(to + step, end)) } :
        { from: from + shift, to: to + shift },
    });
  }
}
