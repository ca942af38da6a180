/** Whether a file's address is a URL that has to be fetched. */
export const isRemote = (pathOrUrl: string) => /^(https?|s3):\/\//i.test(pathOrUrl);

export const isUrl = (pathOrUrl: string) => isRemote(pathOrUrl) || /^file:\//i.test(pathOrUrl);
