// SPDX-License-Identifier: BSD-2-Clause
// Reads the named columns that columns.c writes. A column that was not written is empty.

export class Columns {
  /** @type {Map<string, Uint8Array>} */
  #columns = new Map();

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    for (let at = 0; at < bytes.length;) {
      const name = bytes.subarray(at, bytes.indexOf(0, at));
      const sizeAt = at + name.length + 1;

      for (at = sizeAt; bytes[at++] & 0x80;);
      const [size] = decodeNumbers(bytes.subarray(sizeAt, at), Float64Array);

      this.#columns.set(new TextDecoder().decode(name), bytes.subarray(at, at + size));
      at += size;
    }
  }

  /** @param {string} base64 */
  static async unpack(base64) {
    const text = atob(base64), bytes = new Uint8Array(text.length);

    for (let i = 0; i < text.length; i++)
      bytes[i] = text.charCodeAt(i);
    const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));

    return new Columns(new Uint8Array(await new Response(stream).arrayBuffer()));
  }

  /** @param {string} name */
  #bytes(name) {
    return this.#columns.get(name) ?? new Uint8Array();
  }

  /** @param {string} name */
  numbers(name) {
    return decodeNumbers(this.#bytes(name), Float64Array);
  }

  /** @param {string} name */
  indexes(name) {
    return decodeNumbers(this.#bytes(name), Int32Array);
  }

  /** @param {string} name */
  number(name) {
    return this.numbers(name)[0] ?? 0;
  }

  /** @param {string} name */
  texts(name) {
    return new TextDecoder().decode(this.#bytes(name)).split("\0").slice(0, -1);
  }
}

/**
 * Decodes LEB128. It multiplies, since a shift would cut a weight to 32 bits.
 * @template {Float64Array | Int32Array} T
 * @param {Uint8Array} bytes
 * @param {new (length: number) => T} Type
 */
function decodeNumbers(bytes, Type) {
  let count = 0;

  for (let i = 0; i < bytes.length; i++)
    count += 1 - (bytes[i] >> 7);
  const numbers = new Type(count);

  for (let i = 0, at = 0; i < count; i++) {
    let value = bytes[at] & 0x7f;

    for (let scale = 0x80; bytes[at++] & 0x80; scale *= 0x80)
      value += (bytes[at] & 0x7f) * scale;
    numbers[i] = value;
  }
  return numbers;
}
