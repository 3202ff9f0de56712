// SPDX-License-Identifier: BSD-2-Clause
// Stacks tracks on one axis of time, on which a range can be selected.
import { Surface, element, find, setPressed } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
/** @import { Time } from "./profile.js" */
/** @import { ThreadSet, TickRange, Update } from "./state.js" */
/** @import { Track } from "./tracks.js" */

// In pixels. Anything shorter is a click.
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
  #time;
  #update;

  /**
   * @param {Time} time
   * @param {Update} update
   */
  constructor(time, update) {
    this.#time = time;
    this.#update = update;
    find("#timeline").hidden = false;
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
  }

  /**
   * @param {Track[]} tracks
   * @param {ThreadSet | null} chosen
   */
  show(tracks, chosen) {
    const width = this.area.clientWidth;
    let top = 0;

    this.#tracks = tracks;
    find("#track-names").replaceChildren(...tracks.map((track) => this.#name(track, chosen)));
    this.#surface.clear(width, this.area.clientHeight, 11);
    for (const track of tracks) {
      track.paint(this.#surface, top, width / this.#time.ticks);
      top += track.height;
    }
  }

  /** @param {TickRange | null} range */
  showRange(range) {
    const marker = find("#range"), { ticks } = this.#time;

    this.#range = range;
    marker.hidden = !range;
    if (!range)
      return;
    marker.style.left = `${100 * range.from / ticks}%`;
    marker.style.width = `${100 * (range.to - range.from) / ticks}%`;
  }

  /**
   * @param {Track} track
   * @param {ThreadSet | null} chosen
   */
  #name({ name, height, threads, isPart }, chosen) {
    const made = element(threads ? "button" : "div",
      { title: name, className: isPart ? "part" : "" }, name);

    made.style.height = `${height}px`;
    made.style.lineHeight = `${height - 2}px`;
    if (threads) {
      made.onclick = () => this.#update({ thread: threads === chosen ? null : threads });
      setPressed(made, threads === chosen);
    }
    return made;
  }

  /**
   * In ticks, with a fraction.
   * @param {PointerEvent} event
   */
  #tickAt({ clientX }) {
    const { left, width } = this.area.getBoundingClientRect(), { ticks } = this.#time;

    return Math.max(0, Math.min((clientX - left) / width * ticks, ticks - 0.01));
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

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { ticks } = this.#time, stride = Math.ceil(ticks / 50);
    const step = event.key === "ArrowLeft" ? -stride : event.key === "ArrowRight" ? stride : 0;

    if (!step || event.altKey)
      return;
    const { from, to } = this.#range ?? { from: -step, to: Math.ceil(ticks / 10) - step };
    const shift = Math.max(-from, Math.min(step, ticks - to));

    event.preventDefault();
    this.#update({
      range: event.shiftKey && this.#range ?
        { from, to: Math.max(from + 1, Math.min(to + step, ticks)) } :
        { from: from + shift, to: to + shift },
    });
  }
}
