// Search the incidents. The index (see search.py) gives those that have every word; their texts
// are then loaded, newest first, until a page is full of those that have every phrase.
"use strict";

const PAGE = 20;
const BEFORE = 70;
const EXCERPT = 220;
const PAUSE_MS = 150;
const LETTER = "[\\p{L}\\p{N}]";
const MONTHS = "january february march april may june july august september october november december".split(" ");
const MONTH = `(?<name>${MONTHS.join("|")}|sept|${MONTHS.map((name) => name.slice(0, 3)).join("|")})\\.?`;
// A month or a day, as in Mar 2026, 3 March 2026, March 3rd, 2026, 2026-03-03 or 03/2026.
const DATES = [
  `(?<day>\\d\\d?)(?:st|nd|rd|th)? +${MONTH},? +(?<year>\\d{4})`,
  `${MONTH}(?: +(?<day>\\d\\d?)(?:st|nd|rd|th)?)?,?[ -]+(?<year>\\d{4})`,
  "(?<year>\\d{4})[-/](?<month>1[0-2]|0?[1-9])(?:[-/](?<day>\\d\\d?))?",
  "(?<month>1[0-2]|0?[1-9])/(?<year>\\d{4})",
].map((form) => new RegExp(`(?<!\\S)${form}(?!\\S)`));
const TERM = /["“”„]([^"“”]*)["“”]|(\S+)/g;
const FRAGMENT = /(?<=\S\/\S*)#\S*/g;

const form = document.getElementById("search");
const [list, count, newer, older] = ["incidents", "count", "newer", "older"].map((id) =>
  document.getElementById(id),
);
const { version, ...numbers } = form.dataset;
const { total, withItems, perFile, wordFiles, keyLetters } = Object.fromEntries(
  Object.entries(numbers).map(([name, value]) => [name, Number(value)]),
);
const contents = new Map();
const loads = new Map();
let latest, timer;

/** Each file of the index calls this. */
function received(name, content) {
  contents.set(name, content);
}

async function load(name) {
  if (!loads.has(name)) {
    const script = element("script", { src: `search/${name}.js?${version}` });
    loads.set(name, new Promise((onload, onerror) => Object.assign(script, { onload, onerror })));
    document.head.append(script);
  }
  await loads.get(name);
  return contents.get(name);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A date finds the incidents that began then, and not those that speak of it. */
function dateTerm({ year, month, name, day }) {
  const number = name ? MONTHS.findIndex((each) => each.startsWith(name)) + 1 : Number(month);
  const key = [year, number, day].filter(Boolean).map((part) => String(part).padStart(2, "0")).join("-");
  return { words: [`#${key}`], isOpen: true, pattern: `${day ? `${Number(day)} ` : ""}${MONTHS[number - 1]} ${year}` };
}

/** A term is words that must stand together. Without quotes, its last may be a word's beginning. */
function termsOf(query) {
  const date = DATES.map((form) => form.exec(query)).find(Boolean);
  const isQuoted = date && /["“”„]/.test(query.slice(0, date.index).replace(/["“”„][^"“”]*["“”]/g, ""));
  if (date && !isQuoted) return [dateTerm(date.groups), ...termsOf(query.replace(date[0], " "))];
  return [...query.matchAll(TERM)].flatMap(([, quoted, bare]) => {
    // A copied address often differs from the stored one in these parts.
    const text = (quoted ?? bare).replace(/https?:\/\/(www\.)?|[?&](u|utm_\w+)=[^&]*/g, "");
    const words = text.match(new RegExp(`${LETTER}+`, "gu"));
    if (!words) return [];
    const isOpen = quoted === undefined && [...words.at(-1)].length >= keyLetters;
    const end = isOpen ? `${LETTER}*` : `(?!${LETTER})`;
    return [{ words, isOpen, pattern: `(?<!${LETTER})${words.join("[^\\p{L}\\p{N}]+")}${end}` }];
  });
}

/** The numbers of the incidents that have a word. */
async function holdersOf(wanted, isOpen) {
  const letters = [...wanted].slice(0, keyLetters);
  const file = letters.reduce((sum, letter) => 31 * sum + letter.codePointAt(0), 0) % wordFiles;
  const holders = new Set();
  for (const [word, gaps] of Object.entries(await load(`words-${file}`))) {
    if (isOpen ? !word.startsWith(wanted) : word !== wanted) continue;
    let number = 0;
    for (const gap of gaps) holders.add((number += gap));
  }
  return holders;
}

const entryOf = async (number) => (await load(`entries-${Math.floor(number / perFile)}`))[number % perFile];

/** One page of hits, and how many there are: at least, unless `isExact`. */
async function find(terms, source, skipped, isWanted) {
  const sets = await Promise.all([
    ...terms.flatMap(({ words, isOpen }) => words.map((word, at) => holdersOf(word, isOpen && at === words.length - 1))),
    ...(source ? [holdersOf(`@${source}`, false)] : []),
  ]);
  const candidates = [...Array(terms.length ? total : withItems).keys()].filter((number) => sets.every((set) => set.has(number)));
  const phrases = terms.filter(({ words }) => words.length > 1).map(({ pattern }) => new RegExp(pattern, "iu"));
  if (!phrases.length) {
    const hits = await Promise.all(candidates.slice(skipped, skipped + PAGE).map(entryOf));
    return { hits, found: candidates.length, isExact: true };
  }
  const hits = [];
  while (candidates.length && hits.length <= skipped + PAGE && isWanted()) {
    const entries = await Promise.all(candidates.splice(0, PAGE).map(entryOf));
    const hasPhrases = ({ title, facts, texts }) =>
      phrases.every((phrase) => [title, facts, ...texts].some((text) => phrase.test(text)));
    hits.push(...entries.filter(hasPhrases));
  }
  return { hits: hits.slice(skipped, skipped + PAGE), found: hits.length, isExact: !candidates.length };
}

function marked(text, pattern) {
  return text.split(pattern).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
}

/** Around the first hit of the first term that the heading does not show; else the reference. */
function excerptOf({ title, facts, texts }, terms) {
  const patterns = terms.map(({ pattern }) => new RegExp(pattern, "iu"));
  const pattern = patterns.find((each) => !each.test(title) && !each.test(facts));
  const text = texts.find((each) => pattern?.test(each)) ?? texts[0];
  const at = pattern ? text.search(pattern) : 0;
  const start = at > EXCERPT - BEFORE ? text.lastIndexOf(" ", at - BEFORE) + 1 : 0;
  const end = text.indexOf(" ", Math.max(start + EXCERPT, at));
  return (start ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
}

function rowOf(entry, terms) {
  const any = new RegExp(`(${terms.map(({ pattern }) => pattern).join("|") || "(?!)"})`, "iu");
  return element(
    "li",
    {},
    element(entry.path ? "a" : "b", entry.path ? { href: entry.path } : {}, ...marked(entry.title, any)),
    element("span", { className: "note" }, ...marked(entry.facts, any)),
    element("p", {}, ...(entry.why ? [entry.why] : marked(excerptOf(entry, terms), any))),
  );
}

const pageOf = (wanted) => Math.max(parseInt(wanted.get("page")) || 1, 1);

async function show(wanted) {
  latest = wanted;
  form.q.value = wanted.get("q") ?? "";
  form.source.value = wanted.get("source") ?? "";
  if (form.source.selectedIndex < 0) form.source.value = "";
  const [query, skipped] = [form.q.value.toLowerCase(), (pageOf(wanted) - 1) * PAGE];
  count.textContent = "Searching…";
  let terms, hits, found, isExact;
  // On a few sites, the part of an address after # names the incident. On most it does not.
  for (const text of new Set([query, query.replace(FRAGMENT, "")])) {
    terms = termsOf(text);
    ({ hits, found, isExact } = await find(terms, form.source.value, skipped, () => latest === wanted));
    if (found) break;
  }
  if (latest !== wanted) return;
  if (skipped && !hits.length) return changeView({ page: Math.ceil(found / PAGE) || null }, "replaceState");
  const [all, from, to] = [found, skipped + 1, skipped + hits.length].map((n) => n.toLocaleString("en"));
  count.textContent = !found
    ? "No incident was found."
    : `${isExact ? "" : "At least "}${all} incident${found > 1 ? "s" : ""}, newest first${hits.some(({ why }) => why) ? ", and those with no item last" : ""}.` +
      (hits.length && hits.length < found ? ` These are ${from} to ${to}.` : "");
  list.replaceChildren(...hits.map((entry) => rowOf(entry, terms)));
  [newer.hidden, older.hidden] = [!skipped, found <= skipped + PAGE];
  if (history.state) scrollTo(0, history.state.scrollY);
}

function ask(how) {
  clearTimeout(timer);
  changeView({ q: form.q.value || null, source: form.source.value || null, page: null }, how);
}

function turn(step) {
  changeView({ page: pageOf(view()) + step });
  document.getElementById("main").focus();
  scrollTo(0, 0);
}

form.q.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => ask(view().has("q") ? "replaceState" : "pushState"), PAUSE_MS);
});
form.source.addEventListener("change", () => ask("pushState"));
form.addEventListener("submit", (event) => event.preventDefault());
newer.addEventListener("click", () => turn(-1));
older.addEventListener("click", () => turn(1));
// On Back the list is drawn too late for the browser to return to its place.
list.addEventListener("click", () => history.replaceState({ scrollY }, ""));
onView((wanted) =>
  show(wanted).catch(() => {
    count.textContent = "The list of incidents could not be loaded. Reload the page.";
  }),
);
