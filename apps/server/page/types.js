// The JSON that the server gives. Only the comments of other modules refer to this one.

/**
 * @typedef {object} Status From the view "status".
 * @property {number} run Differs after a restart.
 * @property {number} units
 * @property {number} late
 * @property {number} results
 * @property {number} quads
 * @property {?number} clock In milliseconds since 1970.
 * @property {boolean} isDiskFull
 * @property {string[]} shapes The names of the shapes graphs.
 * @property {{name: string, version: number, isEntailment: boolean, isBuiltIn: boolean}[]} files A version is a checksum of the text.
 */

/**
 * @typedef {object} ResultPage From the view "results".
 * @property {string} state Differs once the server has another state, whose results are numbered anew.
 * @property {number} dropped The highest number that is no longer kept.
 * @property {number} last The highest number that has been given.
 * @property {string[]} lines The JSON of each Result.
 */

/**
 * @typedef {object} Result
 * @property {number} id
 * @property {string} [rule]
 * @property {Object<string, Term>} [bindings]
 * @property {boolean} [removed]
 * @property {boolean} [boolean]
 * @property {string} [quads]
 * @property {string} [notice] Of an event request.
 * @property {number} [seenAt] Added by the page to the results that came while it watched.
 */

/** @typedef {{type: string, value: *, datatype?: string, "xml:lang"?: string, "its:dir"?: string}} Term As in SPARQL's JSON results. */

/**
 * @typedef {object} Box
 * @property {number} id
 * @property {number} shape A join, a memory, a rule or a channel, counted from 0.
 * @property {string} title
 * @property {string[]} lines
 * @property {string} [figures]
 * @property {boolean} [shared]
 * @property {string} [key] Among the channels: stays the same from one picture to the next.
 * @property {number} [firings] Of a rule, or of the rules that insert into a channel.
 * @property {number} [posted] The events on a channel among the units that were sampled.
 */

/** @typedef {{boxes: Box[], arrows: [number, number, boolean][]}} Picture From the view "rete". An arrow that ends in true is negative. */

/**
 * @typedef {Picture & {entry: number, units: number, sampled: number, isComplete: boolean}} ChannelPicture From the view "channels".
 * `entry` is the last of the log, and `sampled` counts the units that were read of those since the entry that was asked for.
 */

export {};
