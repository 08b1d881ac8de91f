const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
/** A time further into a line than this is part of its message. */
const HEAD_LENGTH = 96;
/** For dates without a year. It is a leap year, so that every day exists. */
const SOME_YEAR = 2000;

const TIME = /(?<![\d:])(\d\d):([0-5]\d):[0-5]\d(?![\d:])/;
const NUMERIC_DATE = /(?<!\d)(\d{4}|\d\d)[-/](\d\d)[-/](\d\d)[ T]+$/;
const DAY_FIRST = /(\d\d?) ([a-z]{3}) (\d{4}) +$/i;
const SYSLOG_DATE = /^([a-z]{3}) +(\d\d?) $/i;
const NO_DATE = /^\W*(?:[A-Z]{4,5}\W+)?$/;

const monthOf = (name = ''): number => MONTHS.indexOf(name.toLowerCase());

function dayOf(before: string): number | undefined {
  const numeric = NUMERIC_DATE.exec(before);
  if (numeric) {
    const [year = 0, month = 0, day = 0] = numeric.slice(1).map(Number);
    return Date.UTC(year < 100 ? year + 2000 : year, month - 1, day);
  }
  const dayFirst = DAY_FIRST.exec(before);
  if (dayFirst) return Date.UTC(Number(dayFirst[3]), monthOf(dayFirst[2]), Number(dayFirst[1]));
  const syslog = SYSLOG_DATE.exec(before);
  return syslog ? Date.UTC(SOME_YEAR, monthOf(syslog[1]), Number(syslog[2])) : undefined;
}

/** Reads the times of one file's lines. Logs name no time zone, so times are taken as UTC and shown as written. */
export class LogClock {
  /** Of the latest line that had one; 0 before the first. */
  time = 0;
  /** How lines of the present minute begin, up to their seconds. Most lines need no more parsing than this match. */
  #prefix = '\n';
  #minute = 0;

  /** Says whether the line at `start` has a time of its own. */
  read(text: string, start: number, end: number): boolean {
    const seconds = start + this.#prefix.length;
    if (text.slice(start, seconds) !== this.#prefix) return this.#readMinute(text, start, end);
    const digit = (offset: number): number => text.charCodeAt(seconds + offset) - 48;
    if (seconds + 2 > end) return false;
    const mark = text[seconds + 2];
    const hasMillis = (mark === ',' || mark === '.') && seconds + 6 <= end;
    const millis = hasMillis ? digit(3) * 100 + digit(4) * 10 + digit(5) : 0;
    this.time = this.#minute + digit(0) * 10_000 + digit(1) * 1000 + millis;
    return true;
  }

  #readMinute(text: string, start: number, end: number): boolean {
    const head = text.slice(start, Math.min(end, start + HEAD_LENGTH));
    const time = TIME.exec(head);
    // The start-up banner gives the date on which Hadoop was built.
    if (!time || head.startsWith('STARTUP_MSG')) return false;
    const before = head.slice(0, time.index);
    const sinceMidnight = (Number(time[1]) * 60 + Number(time[2])) * MINUTE_MS;
    const day = dayOf(before) ?? (NO_DATE.test(before) ? this.#nearestDay(sinceMidnight) : undefined);
    if (day === undefined) return false;
    this.#minute = day + sinceMidnight;
    this.#prefix = head.slice(0, time.index + 'HH:mm:'.length);
    return this.read(text, start, end);
  }

  #nearestDay(sinceMidnight: number): number {
    return this.time ? Math.round((this.time - sinceMidnight) / DAY_MS) * DAY_MS : Date.UTC(SOME_YEAR, 0);
  }
}
