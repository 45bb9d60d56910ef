// Draws the frames that frames.py made. Names go in as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const { seats, winners, moves, rounds, frames, tieBreak, forfeits } = JSON.parse(byId("replay").textContent);
const SVG = "http://www.w3.org/2000/svg";
const MOVE_MS = 1000;
const PAYOUT_MS = 3000;
let shown = 0;
let timer = null;

function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}

const when = (condition, text) => (condition ? text : "");
const kindOf = (frame) => frame.id.split("-")[0];
const colourOf = (seat) => (seat < seats.length ? `seat-${seat}` : "neutral");
const dollars = (amount) => `$${amount.toLocaleString("en-US")}`;
const brief = (amount) => (amount && amount % 1000 === 0 ? `${dollars(amount / 1000)}k` : dollars(amount));
const named = (seat) => make("bdi", "name", seats[seat]);
const badge = (seat) => make("span", `seat ${colourOf(seat)}`, seat < seats.length ? seat : "N");
const joined = (items, between) => items.flatMap((item, at) => (at ? [between, item] : [item])).flat();

const placing = ({ face, count, stop }) => `${count} ${count === 1 ? "die" : "dice"} on casino ${face}${when(stop, " and stops")}`;
const change = (from, to) => `${to > from ? "up" : "down"} ${Math.abs(to - from)} points, from ${from}% to ${to}%`;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const die = (face, classes) => shape("svg", { class: `die ${classes}`, "aria-hidden": true }, shape("use", { href: `#face-${face}` }));

// How many dice of a colour the frame's move has just put on a casino.
function placed(frame, face, colour) {
  if (frame.face !== face) return 0;
  const neutral = frame.neutral?.[face - 1] ?? 0;
  return colour === frame.seat ? frame.count - neutral : colour === seats.length ? neutral : 0;
}

function drawStack(frame, face, colour, count) {
  const old = count - placed(frame, face, colour);
  const dice = Array.from({ length: count }, (_, at) => die(face, when(at >= old, "fresh")));
  const stack = make("div", `stack ${colourOf(colour)}`, badge(colour), make("span", "dice", ...dice), make("b", "", count));
  stack.classList.toggle("none", !count);
  stack.classList.toggle("paid", !!frame.takers?.[face - 1].includes(colour));
  stack.classList.toggle("tied", !!frame.tied?.[face - 1].includes(colour));
  return stack;
}

function drawVerdict(cards, takers, tied) {
  const lines = takers.map((colour, at) => make("span", "takes", badge(colour), `takes ${brief(cards[at])}`));
  if (tied.length) lines.unshift(make("span", "ties", takers.length ? "Tie: cancelled" : "Tie: no payout"));
  return lines.length ? lines : [make("span", "idle", cards.length ? "no dice" : "nothing to win")];
}

function drawCasino(frame, face) {
  const [cards, takers, tied] = [frame.prizes, frame.takers, frame.tied].map((each) => each?.[face - 1]);
  const notes = cards.map((card, at) => make("span", `note ${when(at >= takers?.length, "unclaimed")}`, brief(card)));
  return make(
    "li",
    `casino ${when(frame.face === face, "chosen")} ${when(tied?.length, "tie")}`,
    make("h2", "", die(face, "neutral"), `Casino ${face}`),
    make("div", "cards", ...notes),
    ...frame.board[face - 1].map((count, colour) => drawStack(frame, face, colour, count)),
    make("p", "verdict", ...(takers ? drawVerdict(cards, takers, tied) : [])),
  );
}

function drawThrow(frame) {
  return (frame.roll ?? []).flatMap((count, index) => {
    const own = count - (frame.neutral?.[index] ?? 0);
    return Array.from({ length: count }, (_, at) => {
      const picked = frame.face === index + 1 && at < frame.count;
      return make("span", when(picked, "picked"), die(index + 1, at < own ? colourOf(frame.seat) : "neutral"));
    });
  });
}

function caption(frame) {
  switch (kindOf(frame)) {
    case "round":
      return [`Round ${frame.round} of ${rounds}: the prizes are dealt.`];
    case "payout": {
      const gains = frame.gains.map((gain, seat) => [named(seat), ` takes ${gain ? dollars(gain) : "nothing"}`]);
      return [`Round ${frame.round} pays out: `, ...joined(gains, ", "), "."];
    }
    case "end":
      if (!winners.length) return ["Every seat forfeited, so nobody wins."];
      return [...joined(winners.map(named), " and "), ` ${winners.length > 1 ? "share the win" : "wins"} with ${dollars(frame.money[winners[0]])}.`];
    default: {
      const move = `places ${placing(frame)}.`;
      if (frame.fault) return [named(frame.seat), ` forfeits (${frame.fault}). The referee ${move}`];
      return frame.forced ? ["For ", named(frame.seat), `, the referee ${move}`] : [named(frame.seat), ` ${move}`];
    }
  }
}

// Below the caption: what would puzzle a newcomer, or what the bot noted.
function remarks(frame) {
  return [
    frame.fault && ["The referee plays this seat to the end, and its money will not count."],
    ...(frame.thrown ? aboutTheChances(frame) : []),
    frame.note && ["Its note: ", make("bdi", "written", frame.note)],
    ...(frame.id === "end" ? aboutTheResult() : []),
  ].filter(Boolean).map((line) => make("p", "remark", ...line));
}

// These are the same three figures that the graph passes through at this move.
function aboutTheChances(frame) {
  const [before, thrown, after] = [frames[frames.indexOf(frame) - 1].chances, frame.thrown, frame.chances].map((each) => each[frame.seat]);
  const rest = when(!frame.better && after !== thrown, ` After the move it is ${after}%.`);
  return [
    "lucky" in frame && [`${frame.lucky ? "▲ A lucky" : "▼ An unlucky"} throw: its chance of winning goes ${change(before, thrown)}.${rest}`],
    frame.better && [`A costly move: ${change(thrown, after)}. A better one places ${placing(frame.better)}.`],
  ];
}

function aboutTheResult() {
  const lines = forfeits.map(({ seat, lost }) => [
    named(seat),
    lost ? ` forfeited, so the ${dollars(lost)} that its seat took counts for nothing.` : " forfeited, so it could not win.",
  ]);
  if (tieBreak) {
    const counts = tieBreak.counts.map(([seat, count]) => [named(seat), ` ${count}`]);
    lines.unshift([`The money is level, so the tie goes to the most ${tieBreak.by}: `, ...joined(counts, ", "), "."]);
  }
  return lines;
}

const across = (index) => (100 * index) / (frames.length - 1);

function drawChances(chart) {
  // A frame's throw is drawn half a step before its move.
  const points = frames.flatMap((frame, at) => [...(frame.thrown ? [[at - 0.5, frame.thrown]] : []), [at, frame.chances]]);
  const lines = seats.map((_, seat) =>
    shape("polyline", { class: colourOf(seat), points: points.map(([x, chances]) => `${across(x)},${100 - chances[seat]}`).join(" ") }),
  );
  const marks = frames.flatMap((frame, at) => {
    const mark = (kind, sign, x, chances) => shape("text", { class: kind, x: `${across(x)}%`, y: `${100 - chances[frame.seat]}%`, "data-frame": at }, sign);
    return [
      "lucky" in frame && mark(frame.lucky ? "lucky" : "unlucky", frame.lucky ? "▲" : "▼", at - 0.5, frame.thrown),
      frame.better && mark("costly", "?", at, frame.chances),
    ].filter(Boolean);
  });
  const rule = (at, attributes) => shape("line", { x1: `${across(at)}%`, x2: `${across(at)}%`, y2: "100%", ...attributes });
  chart.append(
    ...frames.flatMap((frame, at) => (kindOf(frame) === "round" ? [rule(at)] : [])),
    shape("line", { x2: "100%", y1: "50%", y2: "50%" }),
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...lines),
    rule(0, { id: "now" }),
    ...marks,
  );
  chart.addEventListener("click", ({ target, clientX }) => {
    const { left, width } = chart.getBoundingClientRect();
    go(Number(target.dataset.frame ?? Math.round(((clientX - left) / width) * (frames.length - 1))));
  });
}

const hasForfeited = (seat) => frames.slice(0, shown + 1).some((each) => each.fault && each.seat === seat);

function stateOf(frame, seat) {
  if (hasForfeited(seat)) return "✕ forfeit";
  if (frame.id === "end") return when(winners.includes(seat), "★ winner");
  return frame.gains ? when(frame.gains[seat], `+${brief(frame.gains[seat])}`) : when(frame.seat === seat, "▶ moves");
}

function placeOf(frame) {
  const [kind, number] = frame.id.split("-");
  const part = { round: "start", payout: "payout", end: "result" }[kind] ?? `move ${number} of ${moves}`;
  return `Round ${frame.round} · ${part}`;
}

function show(index) {
  shown = Math.max(0, Math.min(index, frames.length - 1));
  const frame = frames[shown];
  document.querySelectorAll(".player").forEach((player, seat) => {
    player.classList.toggle("active", frame.id === "end" ? winners.includes(seat) : frame.seat === seat);
    player.classList.toggle("forfeited", hasForfeited(seat) && frame.id !== "end");
    player.querySelector(".cash").textContent = dollars(frame.money[seat]);
    if (frame.chances) player.querySelector(".chance").textContent = `${frame.chances[seat]}%`;
    player.querySelector(".state").textContent = stateOf(frame, seat);
  });
  byId("casinos").replaceChildren(...frame.board.map((_, at) => drawCasino(frame, at + 1)));
  byId("throw").replaceChildren(...drawThrow(frame));
  byId("caption").replaceChildren(...caption(frame));
  byId("remarks").replaceChildren(...remarks(frame));
  for (const end of ["x1", "x2"]) byId("now")?.setAttribute(end, `${across(shown)}%`);
  byId("scrubber").value = shown;
  byId("scrubber").setAttribute("aria-valuetext", placeOf(frame));
  byId("place").textContent = placeOf(frame);
  byId("place").href = `#${frame.id}`;
}

function pause() {
  clearTimeout(timer);
  timer = null;
  byId("play").setAttribute("aria-label", "Play");
}

function play() {
  if (shown === frames.length - 1) show(0);
  byId("play").setAttribute("aria-label", "Pause");
  timer = setTimeout(() => {
    show(shown + 1);
    if (shown < frames.length - 1) play();
    else go(shown);
  }, (frames[shown].gains ? PAYOUT_MS : MOVE_MS) / byId("speed").value);
}

// The address follows only when the viewer comes to rest: browsers limit how often it may change.
let linking = null;
function go(index) {
  pause();
  show(index);
  clearTimeout(linking);
  linking = setTimeout(() => history.replaceState(null, "", `#${frames[shown].id}`), 300);
}

function goToPayout(direction) {
  let index = shown + direction;
  while (frames[index] && kindOf(frames[index]) !== "payout") index += direction;
  go(index);
}

function followLink() {
  pause();
  clearTimeout(linking);
  show(frames.findIndex((frame) => `#${frame.id}` === location.hash));
}

const actions = {
  first: () => go(0),
  back: () => go(shown - 1),
  play: () => (timer === null ? play() : go(shown)),
  next: () => go(shown + 1),
  last: () => go(frames.length - 1),
};
const keys = {
  home: actions.first,
  arrowleft: actions.back,
  " ": actions.play,
  arrowright: actions.next,
  end: actions.last,
  p: () => goToPayout(-1),
  n: () => goToPayout(1),
};

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
byId("scrubber").addEventListener("input", (event) => go(Number(event.target.value)));
addEventListener("hashchange", followLink);
addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  const itsOwn = event.target.matches(event.key === " " ? "select, button" : "select");
  if (!action || itsOwn || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});

// Room for the fullest casino, so that the board keeps its height from frame to frame.
const mostCards = Math.max(...frames.flatMap((frame) => frame.prizes.map((cards) => cards.length)));
byId("viewer").style.setProperty("--card-rows", Math.ceil(mostCards / 2));
if (byId("chances")) drawChances(byId("chances"));
followLink();
