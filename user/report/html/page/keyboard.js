// SPDX-License-Identifier: BSD-2-Clause
// What every control needs to work without a mouse: it keeps the focus, and shows its title.
import { find } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** Browsers show a title only to the pointer. This shows it to the keyboard's focus too. */
export function showTitlesOnFocus() {
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.matches("[title]:focus-visible"))
      return;
    const { left, bottom } = target.getBoundingClientRect();

    showTooltip({ heading: "", note: [target.title], rows: [] }, left, bottom - 8);
  });
  addEventListener("focusout", hideTooltip);
}

/**
 * Redraws the page. If that removes or hides the focused control, the focus goes to the control
 * that took its place, or else to the graph.
 * @param {() => void} redraw
 */
export function keepFocus(redraw) {
  const focused = document.activeElement, group = focused?.parentElement?.closest("[id]");
  const controls = () => Array.from(group?.querySelectorAll("button") ?? []);
  const place = controls().findIndex((control) => control === focused);

  redraw();
  if (!focused || focused === document.body || focused.getClientRects().length ||
      (document.activeElement !== focused && document.activeElement !== document.body))
    return;
  const next = controls()[place];

  (next?.getClientRects().length ? next : find("#flame")).focus({ preventScroll: true });
}
