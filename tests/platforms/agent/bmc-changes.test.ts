import assert from "node:assert/strict";
import { fieldsToReplace } from "../../../platforms/agent/hosts/bmc-changes";

const [MAC, OTHER] = ["52:54:00:00:00:0a", "52:54:00:00:00:0b"];
const agent = (spec) => ({ spec, status: { inventory: { interfaces: [{ macAddress: MAC }] } } });
const NODE = agent({ clusterDeploymentName: { name: "web" } });

function outcome(change, agents, status = { provisioning: { state: "provisioned" } }) {
  const existing = { metadata: {}, spec: { bootMACAddress: MAC.toUpperCase(), bmc: { address: "old" } }, status };
  const refused = [];
  const report = { error: (key) => refused.push(key) };
  return [fieldsToReplace({ key: "w0", mac: MAC, address: "old", ...change }, existing, agents, report), refused];
}

describe("a change of a `bmc` host", () => {
  it("makes the BareMetalHost anew while its machine is no node", () => {
    assert.deepEqual(outcome({ mac: OTHER }, []), [["spec.bootMACAddress"], []]);
    assert.deepEqual(outcome({ address: "new" }, [agent({})]), [["spec.bmc.address"], []]);
    assert.deepEqual(outcome({}, []), [[], []]);
  });

  it("never does for a node, whose address changes in place where Metal3 allows it", () => {
    assert.deepEqual(outcome({ mac: OTHER }, [NODE]), [[], ["w0.mac"]]);
    assert.deepEqual(outcome({ address: "new" }, [NODE]), [[], ["w0.bmc.address"]]);
    assert.deepEqual(outcome({ address: "new" }, [NODE], { operationalStatus: "detached" }), [[], []]);
  });
});
