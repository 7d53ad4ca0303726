// A made-up day of a shop's web server, in whose last hour the cart starts to fail.

import { seededRandom } from './seeded-random';

export interface Request {
  /** In epoch milliseconds, on a whole second. */
  time: number;
  host: string;
  route: string;
  status: number;
  bytes: number;
  agent: string;
}

export const HOUR = 3_600_000;
export const FIRST_REQUEST = Date.UTC(2025, 2, 4);
const ROUTES = ['/', '/product/:id', '/cart', '/search', '/login', '/api/orders/:id', '/checkout', '/help', '/blog/:id', '/about', '/jobs', '/api/stock/:id'];
const AGENTS = Object.entries({
  Chrome: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/1#.0.0.0 Safari/537.36',
  Firefox: 'Mozilla/5.0 (X11; Linux x86_64; rv:1#.0) Gecko/20100101 Firefox/1#.0',
  'Mobile Safari': 'Mozilla/5.0 (iPhone; CPU iPhone OS 17_# like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.# Mobile/15E148 Safari/604.1',
  curl: 'curl/8.#.0',
  Googlebot: 'Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)',
});
const STATUSES = [...Array<number>(84).fill(200), ...Array<number>(9).fill(304), 404, 404, 404, 404, 301, 301, 500];

/** Each request with its line. Traffic swells towards noon. */
export function* accessLog(count: number): Generator<[Request, string]> {
  const random = seededRandom(4);
  const skewed = (size: number) => Math.floor(random() ** 2 * size);
  for (let index = 0; index < count; index++) {
    const part = index / count;
    const time = FIRST_REQUEST + Math.floor((part + 0.07 * Math.sin(2 * Math.PI * part)) * 86_400) * 1000;
    const isIncident = time > FIRST_REQUEST + 23 * HOUR && random() < 0.12;
    const client = isIncident ? 777 : Math.floor(50_000 ** random());
    const [agent, spelling] = AGENTS[isIncident ? 3 : skewed(AGENTS.length)];
    const request = {
      time,
      host: `10.0.${client >> 8}.${client & 255}`,
      route: isIncident ? '/cart' : ROUTES[skewed(ROUTES.length)],
      status: isIncident && random() < 0.8 ? 503 : STATUSES[Math.floor(random() * STATUSES.length)],
      bytes: 200 + skewed(90_000),
      agent,
    };
    const path = request.route.replace(':id', String(1 + skewed(20_000)));
    const when = `04/Mar/2025:${new Date(time).toISOString().slice(11, 19)} +0000`;
    const said = spelling.replaceAll('#', String(10 + skewed(30)));
    yield [request, `${request.host} - - [${when}] "GET ${path} HTTP/1.1" ${request.status} ${request.bytes} "-" "${said}"\n`];
  }
}

export function groups<Item>(requests: Item[], key: (request: Item) => string | number): Map<string | number, Item[]> {
  const found = new Map<string | number, Item[]>();
  for (const request of requests) {
    const own = found.get(key(request));
    if (own) own.push(request);
    else found.set(key(request), [request]);
  }
  return found;
}

/** As a board spells a number with all its digits. */
export function spelled(value: number, isFraction = false): string {
  if (!isFraction) return value.toLocaleString('en');
  return value !== 0 && Math.abs(value) < 0.1 ? value.toPrecision(3) : value.toFixed(2);
}

/** The top ten as `rank who value`. Ties go by name. */
export function top(values: Iterable<readonly [string | number, number]>, isFraction = false): string[] {
  const sorted = [...values].sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1));
  return sorted.slice(0, 10).map(([who, value], index) => `${index + 1} ${who} ${spelled(value, isFraction)}`);
}

function ranked(key: keyof Request, measure: (own: Request[]) => number = (own) => own.length): (requests: Request[]) => string[] {
  return (requests) => top([...groups(requests, (request) => request[key])].map(([who, own]) => [who, measure(own)]));
}

export function failingShare(requests: Request[]): number {
  return requests.filter(({ status }) => status >= 500).length / requests.length;
}

/** The six boards that it opens with, from the requests that each is to count. */
export const FIRST_SCREEN: ((requests: Request[]) => string[])[] = [
  ranked('route'),
  ranked('host'),
  (requests) => top([...groups(requests, ({ route }) => route)].filter(([, own]) => own.length >= 5).map(([who, own]) => [who, failingShare(own)]), true),
  ranked('status'),
  ranked('agent'),
  ranked('route', (own) => own.reduce((sum, { bytes }) => sum + bytes, 0)),
];
