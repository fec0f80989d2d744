export const shortTime = (iso: string): string => `${iso.slice(0, 19).replace("T", " ")}Z`;
