import { readFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { keepValuesOutOfDebugLog } from "../../components/run/debug-log";
import { shortenStackTraces } from "../../components/run/stack-traces";

// The yardstick: it declares the resources of an exported state as they are, and loads nothing but Pulumi's own SDK.

// The product's own settings of the process. Both also save time, so the comparison is fair only with them.
shortenStackTraces();
keepValuesOutOfDebugLog();

const { specialSigKey, specialSecretSig } = pulumi.runtime;
const declared = new Map();

function asInput(value) {
  if (Array.isArray(value)) return value.map(asInput);
  if (typeof value !== "object" || value === null) return value;
  if (value[specialSigKey] === specialSecretSig) return pulumi.secret(JSON.parse(value.plaintext));
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, asInput(child)]));
}

const { resources } = JSON.parse(readFileSync("exported.json", "utf8")).deployment;
const [stack, ...others] = resources;
const inputsByUrn = new Map(resources.map(({ urn, inputs }) => [urn, inputs]));
const nameOf = (urn) => urn.split("::").slice(3).join("::");

for (const { urn, type, custom, inputs = {}, parent, provider, dependencies = [], ...more } of others) {
  if (type.startsWith("pulumi:providers:") && nameOf(urn).startsWith("default")) continue;
  const providerUrn = provider?.replace(/::[^:]*$/, "");
  const options = {
    parent: declared.get(parent),
    provider: declared.get(providerUrn),
    version: (inputsByUrn.get(providerUrn) ?? inputs).version,
    dependsOn: dependencies.map((other) => declared.get(other)),
    deletedWith: declared.get(more.deletedWith),
    retainOnDelete: more.retainOnDelete,
    additionalSecretOutputs: more.additionalSecretOutputs,
  };
  const Class = type.startsWith("pulumi:providers:")
    ? pulumi.ProviderResource
    : custom
      ? pulumi.CustomResource
      : pulumi.ComponentResource;
  declared.set(urn, new Class(type.replace("pulumi:providers:", ""), nameOf(urn), asInput(inputs), options));
}

export = asInput(stack.outputs);
