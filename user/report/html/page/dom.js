// SPDX-License-Identifier: BSD-2-Clause
// Elements and canvases. Text from the profile only ever becomes a text node, never markup.

const FEWEST_LETTERS = 3;

/**
 * @param {string} selector Must match an element of page.html.
 * @returns {HTMLElement}
 */
export function find(selector) {
  return findAs(selector, HTMLElement);
}

/**
 * @template {HTMLElement} T
 * @param {string} selector
 * @param {new () => T} Type
 */
export function findAs(selector, Type) {
  const found = document.querySelector(selector);

  if (!(found instanceof Type))
    throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);

  made.append(...children);
  return made;
}

/** @param {string} colour */
export function swatch(colour) {
  const made = element("span", { className: "swatch" });

  made.style.background = colour;
  return made;
}

/**
 * @param {HTMLElement} button
 * @param {boolean} pressed
 */
export function setPressed(button, pressed) {
  button.setAttribute("aria-pressed", String(pressed));
}

/** @param {string} name The name of a colour in page.css. */
export function themeColour(name) {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
}

/** A canvas that is measured in CSS pixels, and is sharp at any density. */
export class Surface {
  /** @param {string} selector */
  constructor(selector) {
    this.canvas = findAs(selector, HTMLCanvasElement);
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.ratio = 1;
  }

  /**
   * @param {number} width
   * @param {number} height
   * @param {number} fontSize
   */
  clear(width, height, fontSize) {
    const { canvas, context } = this, ratio = devicePixelRatio;
    const columns = Math.floor(width * ratio), rows = Math.floor(height * ratio);

    if (canvas.width !== columns || canvas.height !== rows)
      Object.assign(canvas, { width: columns, height: rows });
    Object.assign(canvas.style, { width: `${columns / ratio}px`, height: `${rows / ratio}px` });
    this.ratio = ratio;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, width, height);
    context.font = `${fontSize}px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = "middle";
    // This turns ligatures off. Some fonts have a ligature that shows "0x10" as a product.
    context.textRendering = "optimizeSpeed";
  }

  /** @param {number} x The coordinate of the left edge, until the next clear(). */
  scroll(x) {
    this.context.translate(-Math.round(x * this.ratio) / this.ratio, 0);
  }

  /**
   * Fills whole pixels of the device.
   * @param {string} colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  fill(colour, x, y, width, height) {
    /** @param {number} at */
    const snap = (at) => Math.round(at * this.ratio) / this.ratio;
    const left = snap(x), right = snap(x + width);

    if (left === right)
      return;
    this.context.fillStyle = colour;
    this.context.fillRect(left, snap(y), right - left, snap(y + height) - snap(y));
  }

  /**
   * Writes as much of a text as fits, unless that is too little to read.
   * @param {string} colour
   * @param {string} text
   * @param {number} x
   * @param {number} y The middle of the text's height.
   * @param {number} room
   */
  write(colour, text, x, y, room) {
    // No letter is narrower than two pixels.
    let length = Math.min(text.length, Math.floor(room / 2));

    while (length === text.length || length >= FEWEST_LETTERS) {
      const part = length === text.length ? text :
        `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
      const { width } = this.context.measureText(part);

      if (width <= room) {
        this.context.fillStyle = colour;
        this.context.fillText(part, x, y);
        return;
      }
      length = Math.min(length - 1, Math.ceil(length * room / width));
    }
  }
}
