// SPDX-License-Identifier: BSD-2-Clause
// A page in a headless browser, as its user meets it: real events go in, and what comes out is what
// was painted. Nothing here reaches into the page's own variables.
"use strict";

const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
// Playwright's `firefox` needs a patched build. This one drives any build, over WebDriver BiDi.
const { chromium, _bidiFirefox: firefox } = require("playwright-core");

function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", 'command -v "${CHROMIUM:-chromium}"'])
      .toString().trim(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
    ignoreDefaultArgs: ["--hide-scrollbars"],
  });
}

function launchFirefox() {
  return firefox.launch({
    executablePath: process.env.FIREFOX,
    // Firefox then refuses to connect to any other machine.
    env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
    firefoxUserPrefs: {
      "network.dns.disabled": true,
      "services.settings.server": "data:,#remote-settings-dummy/v1",
    },
  });
}

/** Runs in the page. A canvas keeps each text since it was cleared, with the box under it. */
function watchCanvases() {
  const prototype = CanvasRenderingContext2D.prototype;
  const watch = (name, note) => {
    const original = prototype[name];

    prototype[name] = function (...args) {
      note(this, ...args);
      return original.apply(this, args);
    };
  };

  watch("clearRect", ({ canvas }) => {
    canvas.painted = [];
  });
  watch("fillRect", (context, x, y, width, height) => {
    context.box = { x, y, width, height };
  });
  watch("fillText", ({ canvas, box }, text) => canvas.painted.push({ text, ...box }));
}

class Viewer {
  /** Errors, warnings, dialogs, and requests for anything but the file. */
  problems = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(20000);
    page.on("pageerror", (error) => this.problems.push(error.stack));
    page.on("console", (message) => this.problems.push(message.text()));
    page.on("request", (request) => request.url().split("#")[0] === this.url ||
      request.url().startsWith("data:") ||
      this.problems.push(`request for ${request.url()}`));
    page.on("dialog", (dialog) => {
      this.problems.push(`dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
  }

  static async create(browser, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, ...options });

    await page.addInitScript(watchCanvases);
    return new Viewer(page);
  }

  async open(path, fragment = "") {
    const url = pathToFileURL(path).href;

    // Otherwise only the fragment would change, and the page would not load again.
    if (url === this.url)
      await this.page.goto("about:blank");
    this.url = url;
    await this.page.goto(url + fragment);
    await this.#waitForLoad();
  }

  async reload() {
    await this.page.reload();
    await this.#waitForLoad();
  }

  /** Goes back or forward among the page's own entries of the history. */
  async go(steps) {
    await this.page.evaluate((delta) => new Promise((resolve) => {
      addEventListener("popstate", () => resolve(), { once: true });
      history.go(delta);
    }), steps);
    await this.settle();
  }

  async #waitForLoad() {
    if (this.url.endsWith(".html"))
      await this.page.waitForFunction(() => document.querySelector("#total").textContent ||
        /cannot be shown/.test(document.querySelector("#caption").textContent));
    await this.settle();
  }

  /** Waits for the frame that shows the last event. */
  settle() {
    return this.page.evaluate(() =>
      new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }

  text(selector) {
    return this.page.locator(selector).innerText();
  }

  isVisible(selector) {
    return this.page.locator(selector).isVisible();
  }

  async click(selector) {
    await this.page.locator(selector).click();
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  async search(query) {
    await this.page.locator("#search").fill(query);
    await this.settle();
  }

  async choose(selector, start) {
    const options = await this.page.locator(`${selector} option`).allTextContents();

    await this.page.selectOption(selector,
      { index: options.findIndex((text) => text.trim().startsWith(start)) });
    await this.settle();
  }

  /** The frames that have a text, with their places in the window and shares of the width. */
  frames() {
    return this.page.evaluate(() => {
      const canvas = document.querySelector("#flame canvas");
      const { left, top, width } = canvas.getBoundingClientRect();

      return canvas.painted.map((box) =>
        ({ ...box, x: box.x + left, y: box.y + top, share: (box.width + 1) / width }));
    });
  }

  async names() {
    return (await this.frames()).map((frame) => frame.text);
  }

  /** The widest frame of that name. */
  async frame(name) {
    const frames = await this.frames();
    const [found] = frames.filter(({ text }) => text === name).sort((a, b) => b.width - a.width);

    if (!found)
      throw new Error(`${name} is not drawn, but: ${frames.map(({ text }) => text)}`);
    return found;
  }

  /** Red, green, blue and opacity, from 0 to 255. */
  async colour(name) {
    return this.page.evaluate(({ x, y, height }) => {
      const canvas = document.querySelector("#flame canvas"), ratio = devicePixelRatio;
      const { left, top } = canvas.getBoundingClientRect();
      const context = new OffscreenCanvas(1, 1).getContext("2d");

      context.drawImage(canvas, -Math.round((x - left + 1) * ratio),
        -Math.round((y - top + height / 2) * ratio));
      return [...context.getImageData(0, 0, 1, 1).data];
    }, await this.frame(name));
  }

  /** Returns the text of the tooltip. */
  async hover(name) {
    const { x, y, width, height } = await this.frame(name);

    // Firefox sends no event if the pointer is there already.
    await this.page.mouse.move(x + width / 2, y + height / 2 + 2);
    await this.page.mouse.move(x + width / 2, y + height / 2);
    return this.text("#tooltip");
  }

  async clickFrame(name) {
    await this.hover(name);
    await this.page.mouse.down();
    await this.page.mouse.up();
    await this.settle();
  }

  /** Drags between two positions, given as shares of the timeline's width. */
  async drag(from, to) {
    const { x, y, width } = await this.page.locator("#tracks").boundingBox();

    await this.page.mouse.move(x + from * width, y + 30);
    await this.page.mouse.down();
    await this.page.mouse.move(x + to * width, y + 30, { steps: 2 });
    await this.page.mouse.up();
    await this.settle();
  }

  /** The rows of the table, each as self, total and name. */
  rows() {
    return this.page.locator("tbody tr").evaluateAll((rows) => rows.map((row) =>
      [row.cells[0], row.cells[1], row.querySelector(".name")].map((cell) => cell.textContent)));
  }

  async total() {
    return parseInt((await this.text("#total")).replaceAll(",", ""));
  }
}

module.exports = { Viewer, launchChromium, launchFirefox };
