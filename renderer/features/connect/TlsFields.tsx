import type { TlsFiles } from '#shared/api/link.ts';
import { desktop } from '../../sdk/carrier.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Labelled, TextInput } from '../../ui/inputs.tsx';

/** Only the files that are named, and nothing else of an address. */
export const tlsFilesOf = ({ caFile, certFile, keyFile }: TlsFiles = {}): TlsFiles => ({
  caFile: caFile?.trim() || undefined,
  certFile: certFile?.trim() || undefined,
  keyFile: (certFile?.trim() && keyFile?.trim()) || undefined,
});

export function TlsFields({ value, onChange }: { value: TlsFiles; onChange: (files: TlsFiles) => void }) {
  const field = (key: keyof TlsFiles, label: string, placeholder: string) => {
    const change = (path: string | undefined) => onChange({ ...value, [key]: path ?? value[key] });
    const browse = async () => change((await desktop?.choosePaths('ca'))?.[0]);
    return (
      <Labelled label={label}>
        <span className="row">
          <TextInput className="grow" placeholder={placeholder} value={value[key] ?? ''} onChange={change} />
          {desktop && <Button onClick={() => attempt(browse())}>Browse…</Button>}
        </span>
      </Labelled>
    );
  };
  return (
    <>
      {field('caFile', 'CA file', 'a PEM file, if the system does not trust the world’s certificate')}
      {field('certFile', 'Client certificate', 'a PEM file, if the world asks for one')}
      {value.certFile &&
        field('keyFile', 'Client key', 'a PEM file, unless the key is in the certificate’s file')}
    </>
  );
}
