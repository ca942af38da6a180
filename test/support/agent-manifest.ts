import { STANDARD_MODALITIES } from '#shared/awp/tables/modalities.ts';

export const AGENT_MANIFEST = {
  protocol_versions: ['0.1'],
  agent: { name: 'test', version: '1', vendor: 'test' },
  consumes_modalities: STANDARD_MODALITIES,
};
