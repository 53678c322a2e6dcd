/** @file Inputs for the browser's tests, and the reports that jitdis makes of them. */
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

/** @typedef {{name: string, address: number, code: string}} Fixture  `code` is hex */

const PID = 77;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "jitdis-report-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

/**
 * Little-endian, each of so many bytes.
 * @param {...[number, number]} fields
 */
function packed(...fields) {
  return Buffer.concat(
    fields.map(([size, value]) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, size)),
  );
}

/**
 * @param {string} name
 * @param {Fixture[]} methods
 * @param {number} [machine]  as in ELF; x86-64 by default
 */
function writeJitdump(name, methods, machine = 62) {
  const header = packed(
    [4, 0x4a695444],
    [4, 1],
    [4, 40],
    [4, machine],
    [4, 0],
    [4, PID],
    [8, 1],
    [8, 0],
  );
  const loads = methods.map((method, index) => {
    const code = Buffer.from(method.code.replaceAll(" ", ""), "hex");
    const rest = Buffer.concat([Buffer.from(`${method.name}\0`), code]);
    const start = packed([4, 0], [4, 56 + rest.length], [8, 2 + index], [4, PID], [4, PID]);
    const place = packed([8, method.address], [8, method.address], [8, code.length], [8, index]);
    return Buffer.concat([start, place, rest]);
  });
  fs.writeFileSync(path.join(folder, name), Buffer.concat([header, ...loads]));
}

/**
 * @param {string} name
 * @param {string} text
 */
function writeText(name, text) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), text);
}

/**
 * As "perf script -F pid,time,ip" prints them.
 * @param {string} name
 * @param {[number, number][]} counts  at each address
 */
function writeSamples(name, counts) {
  const lines = counts.map(([address, count]) =>
    `${PID} 5.000000: ${address.toString(16)}\n`.repeat(count),
  );
  writeText(name, lines.join(""));
}

/**
 * @param {number} status  that it must exit with
 * @param {...string} words
 */
function jitdis(status, ...words) {
  const result = spawnSync(process.env.JITDIS ?? "jitdis", words, {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (result.status !== status)
    throw new Error(`jitdis ${words.join(" ")}: ${result.status}: ${result.stderr}`);
  return result.stdout;
}

let reportCount = 0;

/**
 * @param {string} html
 * @returns {string} its URL
 */
function save(html) {
  const file = path.join(folder, `${++reportCount}.html`);
  fs.writeFileSync(file, html);
  return pathToFileURL(file).href;
}

/**
 * @param {number} status  that jitdis must exit with
 * @param {string} line  its arguments, between spaces
 * @param {...string} words  more of them
 * @returns {string} the report's URL
 */
function report(status, line, ...words) {
  return save(jitdis(status, ...line.split(" "), ...words, "--format", "html"));
}

/** @param {string} name  below the top of the repository */
function inRepository(name) {
  return path.join(__dirname, "../../..", name);
}

module.exports = { inRepository, jitdis, report, save, writeJitdump, writeSamples, writeText };
