import { InvalidArgumentError, Option } from 'commander';

/** A repeatable `NAME=EXPR`. Its value has each expression by its name. */
export const namedExpressionsOption = (flags: string, description: string) =>
  new Option(flags, `${description}; repeatable`).argParser((text, earlier?: Record<string, string>) => {
    // An expression with no name may hold `==`, `<=` or the like.
    const [, name, expression] = /^\s*([\p{L}_][^=<>!]*?)\s*=(?!=)(.*)$/su.exec(text) ?? [];
    if (name === undefined || expression === undefined)
      throw new InvalidArgumentError('Give NAME=EXPR, such as speed=norm(proprio.v_mps).');
    if (earlier && Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`“${name}” is given twice.`);
    return { ...earlier, [name]: expression.trim() };
  });
