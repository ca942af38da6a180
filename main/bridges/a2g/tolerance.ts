// A2G's prose has a service clip or drop what it cannot use of telemetry, and its SDKs send what the schema forbids.
import { violations } from '#shared/awp/validation.ts';
import { isObject } from '#shared/base/json.ts';
import { REQUESTS, type Route } from './messages.ts';

/** The keywords of JSON Schema that say how a value can be cut to fit. */
interface Shape {
  anyOf?: Shape[];
  maxLength?: number;
  items?: Shape & { type?: string };
  maxItems?: number;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  propertyNames?: object;
  maxProperties?: number;
}

const fits = (shape: object, value: unknown) => violations(shape, value).length === 0;

function shapeOfKey({ properties = {}, additionalProperties, propertyNames }: Shape, key: string) {
  if (Object.hasOwn(properties, key)) return properties[key];
  const isNamedWell = !propertyNames || fits(propertyNames, key);
  return isNamedWell && typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

function cut(shape: Shape, value: unknown): unknown {
  if (typeof value === 'string') {
    const { maxLength } = shape.anyOf?.find((each) => each.maxLength !== undefined) ?? shape;
    return Array.from(value).slice(0, maxLength).join('');
  }
  const { items, maxItems, maxProperties } = shape;
  // A vector that has lost an element is another vector, so only a list of objects is thinned.
  if (Array.isArray(value) && items?.type === 'object')
    return value.flatMap((item) => fitted(items, item) ?? []).slice(0, maxItems);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([key, part]) => {
    const partShape = shapeOfKey(shape, key);
    const kept = partShape && fitted(partShape, part);
    return kept === undefined ? [] : [[key, kept] as const];
  });
  return Object.fromEntries(entries.slice(0, maxProperties));
}

/** As much of a value as fits, or nothing. */
function fitted(shape: Shape, value: unknown): unknown {
  if (fits(shape, value)) return value;
  const rest = cut(shape, value);
  return fits(shape, rest) ? rest : undefined;
}

/** What is only shown to a person is cut to fit. Whatever decides something is left to be refused. */
export function tolerated(route: Route, body: unknown): unknown {
  if (route === 'telemetry') return fitted(REQUESTS.telemetry as Shape, body) ?? body;
  if (route !== 'report' || !isObject(body)) return body;
  const { outcome, ...report } = body;
  const kept = fitted(REQUESTS.report.properties.outcome as Shape, outcome);
  return kept === undefined ? report : { ...report, outcome: kept };
}
