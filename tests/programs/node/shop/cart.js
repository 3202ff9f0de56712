// SPDX-License-Identifier: BSD-2-Clause
// The ways in which a function gets its name. 𠮷 is here to make positions differ from offsets.
"use strict";

const { stir } = require("../work.js");

const BRACES = /[{/]}{/, QUOTED = `${"}"} class Wrong { ${{ a: "{" }.a}`;

class Cart {
  items = stir(20000);

  constructor() {
    stir(20000);
  }

  total() {
    return stir(20000) + this.#tax() / 2 / BRACES.source.length + QUOTED.length;
  }

  #tax() {
    return stir(20000);
  }

  static größe計算() {
    const nested = () => stir(20000);
    return nested();
  }

  get size() {
    return stir(20000);
  }
}

const Till = class extends Cart {
  ring = () => stir(20000);
};

function Shelf() {}

Shelf.prototype.restock = function () {
  return stir(20000);
};

module.exports = { Cart, Shelf, Till };
