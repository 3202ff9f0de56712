// SPDX-License-Identifier: BSD-2-Clause
// The buttons, the search field and the keys that work anywhere on the page.
import { find, findAs, setPressed } from "./dom.js";
import { showTitlesOnFocus } from "./keyboard.js";
import { NONE } from "./state.js";
/** @import { State, Update } from "./state.js" */

export class Controls {
  #search = findAs("#search", HTMLInputElement);

  /**
   * @param {Readonly<State>} state Kept current by the caller.
   * @param {Update} update
   * @param {(key: string) => boolean} pressInGraph
   * @param {() => void} undo
   * @param {(step: 1 | -1) => void} goToMatch
   */
  constructor(state, update, pressInGraph, undo, goToMatch) {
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
      "l": () => update({ showsTimeline: !state.showsTimeline }),
      "n": () => goToMatch(1),
      "N": () => goToMatch(-1),
      "Escape": undo,
    };

    search.oninput = () =>
      update({ query: search.value, holdsPattern: false, row: "", shade: NONE });
    search.onkeydown = ({ key, shiftKey, isComposing }) => {
      if (isComposing)
        return;
      if (key === "Enter") {
        update({ holdsPattern: false });
        goToMatch(shiftKey ? -1 : 1);
      } else if (key === "Escape") {
        update({ query: "" });
        flame.focus();
      }
    };
    find("#next").onclick = keys.n;
    find("#previous").onclick = keys.N;
    find("#show-timeline").onclick = keys.l;
    widths.onchange = () => update({ widths: widths.value });
    find("#invert").onclick = keys.i;
    find("#show-table").onclick = keys.t;
    find("#magnify").onclick = keys.z;
    find("#help-button").onclick = keys["?"];
    find("#theme").onclick = () => update({ dark: !state.dark });
    system.onchange = () => update({ dark: system.matches });
    showTitlesOnFocus();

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
  show({ dark, inverted, showsTable, showsTimeline, query, range, window }) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    find("#theme").textContent = dark ? "Light" : "Dark";
    find("#functions").hidden = !showsTable;
    find("#magnify").hidden = !range || (range.from === window?.from && range.to === window.to);
    setPressed(find("#invert"), inverted);
    setPressed(find("#show-table"), showsTable);
    setPressed(find("#show-timeline"), showsTimeline);
    if (this.#search.value !== query)
      this.#search.value = query;
  }
}
