import type { StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import type { TObject } from 'typebox';
import { PRODUCT } from '#shared/base/product.ts';
import { violations } from '#shared/awp/validation.ts';
import { pointerKeys } from '#shared/base/json.ts';

type Arguments = Record<string, unknown>;

/** A tool's input or output as the SDK takes it. A property with a default may be left out, and is then filled in. */
export function toolSchema({ required, ...schema }: TObject): StandardSchemaWithJSON<Arguments> {
  const defaults = Object.fromEntries(
    Object.entries(schema.properties).flatMap(([key, property]) =>
      'default' in property ? [[key, property.default]] : [],
    ),
  );
  const needed = (required as string[] | undefined)?.filter((key) => !(key in defaults)) ?? [];
  const checked = { ...schema, ...(needed.length > 0 && { required: needed }) };
  const published = () => ({ $schema: 'https://json-schema.org/draft/2020-12/schema', ...checked });
  return {
    '~standard': {
      version: 1,
      vendor: PRODUCT.name,
      jsonSchema: { input: published, output: published },
      validate(value) {
        const issues = violations(checked, value).map(({ path, message }) => ({
          path: pointerKeys(path),
          message,
        }));
        return issues.length > 0
          ? { issues }
          : { value: { ...structuredClone(defaults), ...(value as Arguments) } };
      },
    },
  };
}
