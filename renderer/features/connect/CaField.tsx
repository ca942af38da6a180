import { desktop } from '../../sdk/carrier.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Labelled, TextInput } from '../../ui/inputs.tsx';

export function CaField({ value, onChange }: { value: string; onChange: (path: string) => void }) {
  const browse = async () => onChange((await desktop?.choosePaths('ca'))?.[0] ?? value);
  return (
    <Labelled label="CA file">
      <span className="row">
        <TextInput
          className="grow"
          placeholder="a PEM file, if the system does not trust the world’s certificate"
          value={value}
          onChange={onChange}
        />
        {desktop && <Button onClick={() => attempt(browse())}>Browse…</Button>}
      </span>
    </Labelled>
  );
}
