declare const size: number;
declare function hostNext(value: number): number;
declare function hostEcho(text: string): string;
