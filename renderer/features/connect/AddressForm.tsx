import { useState, type SubmitEvent } from 'react';
import type { ConnectRequest } from '#shared/api/engine.ts';
import type { WorldAddress } from '#shared/api/link.ts';
import { useStudio } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Labelled, TextInput, TokenField } from '../../ui/inputs.tsx';
import { TlsFields, tlsFilesOf } from './TlsFields.tsx';
import { readAddress } from './address.ts';

interface AddressFormProps {
  initial?: WorldAddress;
  /** Offers consent to send the token in clear, for the initial address alone. */
  asksConsent?: boolean;
  action: string;
  onSubmit: (request: ConnectRequest) => void;
}

export function AddressForm({ initial, asksConsent, action, onSubmit }: AddressFormProps) {
  const canKeepTokens = useStudio(({ engine }) => engine?.canKeepTokens ?? false);
  const [typedUrl, setUrl] = useState(initial?.url ?? '');
  const [token, setToken] = useState('');
  const [keepToken, setKeepToken] = useState(false);
  const [tlsFiles, setTlsFiles] = useState(tlsFilesOf(initial));
  const [hasConsent, setConsent] = useState(initial?.allowCleartextToken ?? false);

  const { url, isTls } = readAddress(typedUrl);
  const isSameAddress = url === initial?.url;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const address = {
      url,
      ...(isTls && tlsFilesOf(tlsFiles)),
      allowCleartextToken: (isSameAddress && hasConsent) || undefined,
    };
    onSubmit({
      address,
      token: token.trim() || undefined,
      keepToken: keepToken || (token.trim() ? false : undefined),
    });
  };

  return (
    <form className="stack address-form" onSubmit={submit}>
      <div className="address-fields">
        <Labelled label="Address">
          <TextInput
            required
            autoFocus={!initial}
            placeholder="ws://127.0.0.1:8710"
            value={typedUrl}
            onChange={setUrl}
          />
        </Labelled>
        <TokenField
          label="Token"
          placeholder={initial ? 'unchanged if left empty' : 'if the world needs one'}
          value={token}
          onChange={setToken}
        />
      </div>
      {isTls && <TlsFields value={tlsFiles} onChange={setTlsFiles} />}
      {asksConsent && isSameAddress && (
        <Checkbox checked={hasConsent} onChange={setConsent}>
          Send the token unencrypted. Anyone on the network can read it.
        </Checkbox>
      )}
      <div className="row">
        <span className="grow">
          {canKeepTokens ? (
            <Checkbox checked={keepToken} onChange={setKeepToken}>
              Keep the token in the system keychain
            </Checkbox>
          ) : (
            <span className="muted">Tokens are not kept: no system keychain is available here.</span>
          )}
        </span>
        <Button type="submit" look="primary">
          {action}
        </Button>
      </div>
    </form>
  );
}
