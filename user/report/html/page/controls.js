// SPDX-License-Identifier: BSD-2-Clause
// The buttons, the search field and the keys that work anywhere on the page.
import { find, findAs, setPressed } from "./dom.js";
import { NONE } from "./state.js";
/** @import { State, Update } from "./state.js" */

export class Controls {
  #search = findAs("#search", HTMLInputElement);

  /**
   * @param {Readonly<State>} state Kept current by the caller.
   * @param {Update} update
   * @param {(key: string) => boolean} pressInGraph
   * @param {() => void} undo
   */
  constructor(state, update, pressInGraph, undo) {
    const search = this.#search, widths = findAs("#widths", HTMLSelectElement);
    const help = findAs("#help", HTMLDialogElement), flame = find("#flame");
    const system = matchMedia("(prefers-color-scheme: dark)");
    /** @type {Record<string, () => void>} */
    const keys = {
      "/": () => search.select(),
      "?": () => help.showModal(),
      "i": () => update({ inverted: !state.inverted, zoom: [] }),
      "t": () => update({ showsTable: !state.showsTable }),
      "z": () => update({ window: state.range ?? state.window }),
      "Escape": undo,
    };

    search.oninput = () => update({ query: search.value, label: NONE, shade: NONE });
    search.onkeydown = ({ key }) => {
      if (key === "Escape")
        update({ query: "" });
      if (key === "Escape" || key === "Enter")
        flame.focus();
    };
    widths.onchange = () => update({ widths: widths.value });
    find("#invert").onclick = keys.i;
    find("#show-table").onclick = keys.t;
    find("#magnify").onclick = keys.z;
    find("#help-button").onclick = keys["?"];
    find("#theme").onclick = () => update({ dark: !state.dark });
    system.onchange = () => update({ dark: system.matches });
    update({ dark: system.matches });

    document.onkeydown = (event) => {
      const { key, target } = event;
      const isTyping = target === search ||
        (target instanceof HTMLSelectElement && key !== "Escape");
      // Enter is left to a focused button, and the arrow keys to the table.
      const isForGraph = target === flame || target === document.body || key === "f";

      if (event.ctrlKey || event.metaKey || event.altKey || isTyping || help.open)
        return;
      if (Object.hasOwn(keys, key))
        keys[key]();
      else if (!isForGraph || !pressInGraph(key))
        return;
      event.preventDefault();
    };
  }

  /** @param {State} state */
  show({ dark, inverted, showsTable, query, range, window }) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    find("#theme").textContent = dark ? "Light" : "Dark";
    find("#functions").hidden = !showsTable;
    find("#magnify").hidden = !range || range === window;
    setPressed(find("#invert"), inverted);
    setPressed(find("#show-table"), showsTable);
    if (this.#search.value !== query)
      this.#search.value = query;
  }
}
