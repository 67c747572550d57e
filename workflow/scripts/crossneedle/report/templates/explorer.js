// Filters the pairs that topics/explorer.py lists. Every text goes in as a text node, and never as markup.
const data = JSON.parse(document.getElementById("pairs").textContent);
const form = document.getElementById("filters");
const list = document.getElementById("found");
const more = document.getElementById("more");
const PAGE = 10;
// An id, alone or at the end of a command. A shorter part of one than this would match a number by chance.
const ENDS_WITH_ID = /^(|.*[\s:'"`])([0-9a-f]{16})['"`.]*$/;
const SHORTEST_ID = 6;
const FILTERS = ["model", "languages", "asked", "outcome", "marks"];

const audit = new Map(data.audit);
const groups = data.groups.map(([condition, model, languages, asked, outcome, size, marks]) => (
  { condition, model, languages, asked, outcome, size, marks }
));
const isSample = data.pairs.length < groups.reduce((sum, group) => sum + group.size, 0);
const counted = (count) => `${count.toLocaleString("en")} pair${count === 1 ? "" : "s"}`;
const plain = ([pieces]) => pieces.map((piece) => (Array.isArray(piece) ? piece[0] : piece)).join("");
const shownCondition = () => Number(document.querySelector(".switch :checked")?.value ?? 1);
let found = [];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function marked([pieces], values) {
  return pieces.map((piece) => (
    Array.isArray(piece) ? element("b", `x${values.indexOf(piece[1]) + 1}`, piece[0]) : piece
  ));
}

function excerpt(number, label, values) {
  const [, language, lang, dir, leadIn, note] = data.texts[number];
  const text = element("p", "passage", element("span", "lead-in", leadIn), ...marked(data.texts[number], values));
  const heading = element("p", "label", `${label}, in ${language}`);
  return element("div", "", heading, Object.assign(text, { lang, dir }), note && element("p", "small", note));
}

function side(title, query, answer, model, values) {
  const [id, , ...sources] = data.queries[query];
  const response = Object.assign(element("p", "response", ...marked(data.texts[answer], values)), { dir: "auto" });
  const [, choice, howRead] = data.texts[answer];
  const command = element("p", "small", element("code", "", audit.get(model) + id));
  return element("div", "side",
    element("h3", "", title),
    ...sources.map((source, at) => excerpt(source, `Source ${at + 1}`, values)),
    element("div", "reply",
      element("p", "label", choice ? `Answer: ${choice}` : "Answer"),
      response,
      howRead && element("p", "small how-read", howRead),
      command));
}

function row([number, conflict, queryA, answerA, queryB, answerB]) {
  const group = groups[number];
  const [name, ...values] = data.conflicts[conflict];
  const about = [name, group.languages, `asked in ${group.asked}`, ...(audit.size > 1 ? [group.model] : [])];
  if (group.condition !== shownCondition()) about.push(data.conditions[group.condition - 1]);
  const answers = [answerA, answerB].map((answer) => element("bdi", "", plain(data.texts[answer])));
  const details = element("details", "pair", element("summary", "",
    element("strong", "", group.outcome),
    element("span", "by", ...about.map((part) => element("bdi", "", part))),
    element("span", "answers", ...answers)));
  const open = () => details.append(
    excerpt(data.queries[queryA][1], "Question", values),
    element("div", "sides",
      side("Asked once", queryA, answerA, group.model, values),
      side("Asked again, languages swapped", queryB, answerB, group.model, values)));
  details.addEventListener("toggle", open, { once: true });
  return details;
}

function showMore() {
  list.append(...found.slice(list.children.length, list.children.length + PAGE).map(row));
  more.hidden = list.children.length >= found.length;
}

function holding(word, items, text) {
  return items.map((item) => text(item).toLowerCase().includes(word));
}

// Finds a query by its id, under any condition and whatever the filters. `before` is the text before its digest.
function findById(before, digest) {
  const prefix = before.replace(/['"`]/g, "").trim();
  const commands = [...audit].filter(([, command]) => ` ${command.replace(/['"]/g, "")}`.endsWith(` ${prefix}`));
  const models = new Map(commands.length ? commands : audit);
  const isIt = data.queries.map(([id]) => id === digest);
  found = data.pairs.filter(([group, , first, , second]) => (
    (isIt[first] || isIt[second]) && models.has(groups[group].model)
  ));
  if (found.length) return `That query is in ${counted(found.length)}.`;
  const holds = isSample ? "a sample of the pairs" : "only the pairs of conflicting sources in two languages";
  return `This page holds ${holds}, and that query is not among them. To read it, run: ${[...models.values()][0]}${digest}`;
}

// Finds the pairs that fit the filters and hold `word`, in an answer, in their fact's name or in a query's id.
function findByFilters(word) {
  const fits = (group, name) => [group[name], ""].flat().includes(form.elements[name].value);
  const condition = shownCondition();
  const wanted = groups.map((group) => group.condition === condition && FILTERS.every((name) => fits(group, name)));
  found = data.pairs.filter(([group]) => wanted[group]);
  const held = found.length;
  if (word) {
    const [inText, inName] = [holding(word, data.texts, plain), holding(word, data.conflicts, ([name]) => name)];
    const inId = holding(word, data.queries, ([id]) => (word.length < SHORTEST_ID ? "" : id));
    found = found.filter(([, conflict, queryA, answerA, queryB, answerB]) => (
      inName[conflict] || inText[answerA] || inText[answerB] || inId[queryA] || inId[queryB]
    ));
  }
  const total = groups.reduce((sum, group, at) => sum + (wanted[at] ? group.size : 0), 0);
  return [
    `${counted(total)} in the study.`,
    isSample && `This page holds a sample: ${counted(held)} of these, with rare outcomes first. answers.parquet has all.`,
    word && `The word is in ${counted(found.length)}${isSample ? " of the sample" : ""}.`,
  ].filter(Boolean).join(" ");
}

function filter() {
  const typed = form.elements.word.value.trim();
  const id = typed.match(ENDS_WITH_ID);
  document.getElementById("count").textContent = id ? findById(id[1], id[2]) : findByFilters(typed.toLowerCase());
  list.replaceChildren();
  showMore();
}

for (const name of FILTERS) {
  const present = new Set(groups.flatMap((group) => group[name]));
  const choices = name === "model" ? [...audit.keys()].filter((model) => present.has(model)) : [...present].sort();
  form.elements[name].append(...choices.map((choice) => new Option(choice, choice)));
  form.elements[name].parentElement.hidden = !choices.length;
}
form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("conditionchange", filter);
more.addEventListener("click", showMore);
// Also after a reload, when the browser has put back the reader's choices.
window.addEventListener("pageshow", filter);
