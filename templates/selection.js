
const PAGE = 200;
const [classes, reasons, rows, changes] = JSON.parse(document.getElementById("data").textContent);
const tests = rows.map(([type, method, isPrecise, reason]) => [
  method ? classes[type] + "#" + method : classes[type],
  isPrecise ? "line-precise" : "graph-conservative",
  reasons[reason],
]);
const find = (selector) => document.querySelector("#tests " + selector);
let change = null;
let limit = PAGE;

function draw() {
  const query = find("input").value.toLowerCase();
  const pool = change ? change[1].flatMap(([first, length]) => tests.slice(first, first + length)) : tests;
  const found = query ? pool.filter((test) => test.some((cell) => cell.toLowerCase().includes(query))) : pool;
  const body = document.createElement("tbody");
  for (const test of found.slice(0, limit)) {
    const row = body.insertRow();
    for (const cell of test) row.insertCell().textContent = cell;
    row.cells[1].className = test[1];
  }
  find("tbody").replaceWith(body);
  find("#status").textContent = body.rows.length + " of " + found.length + (change ? ", for " + change[0] : "");
  find("#more").hidden = found.length <= limit;
  find("#all").hidden = !change;
}

function show(next) {
  change = next;
  limit = PAGE;
  draw();
}

find("input").oninput = () => show(change);
find("#all").onclick = () => show(null);
find("#more").onclick = () => {
  limit *= 3;
  draw();
};
document.onclick = ({ target }) => {
  if (target.dataset.change) {
    show(changes[target.dataset.change]);
    document.getElementById("tests").scrollIntoView();
  }
};
draw();
