// Write times in the browser's zone, and lengths of time.

export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

function zoneAs(timeZoneName) {
  const parts = new Intl.DateTimeFormat("en", { timeZoneName }).formatToParts();
  return parts.find((part) => part.type === "timeZoneName").value;
}

export const zoneName = zone === "UTC" ? "UTC" : `${zoneAs("longGeneric")} (${zoneAs("shortOffset")})`;

const UNITS = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];
const twoDigits = (number) => String(Math.floor(number)).padStart(2, "0");
const dateOf = (time) => new Date(typeof time === "number" ? time * 1000 : time);

// Making a formatter is slow, and a chart writes thousands of times.
const formatters = new Map();
function written(date, options) {
  const key = JSON.stringify(options);
  if (!formatters.has(key)) formatters.set(key, new Intl.DateTimeFormat([], options));
  return formatters.get(key).format(date);
}

// A time is Unix seconds, or ISO 8601.
export function moment(time, withSeconds = true) {
  const date = dateOf(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const second = withSeconds ? "2-digit" : undefined;
  return written(date, { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second });
}

export const day = (time) => written(dateOf(time), { dateStyle: "medium" });

// As a user would type it into a filter.
export function typed(time) {
  const date = dateOf(time);
  const clockParts = [date.getHours(), date.getMinutes(), ...(date.getSeconds() ? [date.getSeconds()] : [])];
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())} ${clockParts.map(twoDigits).join(":")}`;
}

// In its two largest units, such as 2 min 15 s.
export function duration(seconds) {
  let rest = Math.round(seconds);
  const parts = [];
  for (const [size, unit] of UNITS) {
    if (rest >= size || parts.length) parts.push([Math.floor(rest / size), unit]);
    rest %= size;
  }
  const shown = parts.slice(0, 2).filter(([number]) => number);
  return shown.map((part) => part.join(" ")).join(" ") || "0 s";
}

// As a rule's settings take it, such as 10m.
export function length(seconds) {
  const [size, unit] = UNITS.find(([size]) => seconds % size === 0) ?? [1, "s"];
  return seconds ? `${seconds / size}${unit[0]}` : "0";
}

// Of a hit or a caption. One with no date, and any still, is placed in its file.
export function when(one) {
  if (one.at && !one.page) return moment(one.at);
  if (!one.page) return `${one.source}, ${duration(one.start)} in`;
  const place = one.page > 1 ? `${one.source}, page ${one.page}` : one.source;
  return one.at ? `${moment(one.at)} · ${place}` : place;
}
