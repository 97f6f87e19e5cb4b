import { randomBytes } from "node:crypto";
import { servePlugin, type StandInType } from "./serve";

const bytes: StandInType<{ length: number }> = {
  replacedBy: "all",
  secretOutputs: ["base64", "hex"],
  async create({ length }) {
    if (!(length >= 1)) throw new Error("length must be at least 1");
    const value = randomBytes(length);
    return { id: "none", outputs: { base64: value.toString("base64"), hex: value.toString("hex") } };
  },
};

servePlugin("random", { "random:index/randomBytes:RandomBytes": bytes });
