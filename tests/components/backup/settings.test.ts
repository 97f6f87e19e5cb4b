import assert from "node:assert/strict";
import { backupSchema } from "../../../components/backup/settings";
import { BUCKET } from "../../support/backups";
import { problemsIn, stackFile } from "../../support/stacks";

describe("the key backup", () => {
  const problems = (backup) => problemsIn(stackFile({ backup })).join("\n");

  it("turns days into Go's hours, and accepts its own result", () => {
    const settings = backupSchema.parse({ keep: "14d", s3: BUCKET });
    assert.equal(settings.keep, "336h0m0s");
    assert.deepEqual(backupSchema.parse(settings), settings);
    assert.equal(backupSchema.parse({ keep: "1d12h" }).keep, "36h0m0s");
  });

  it("refuses a time that Velero would read as its default, or that has no unit", () => {
    for (const keep of ["0d", 14, "2w", "5m"]) assert.match(problems({ keep }), /^backup\.keep: .* such as 14d/);
  });

  it("takes the schedules that Velero takes", () => {
    const lines = ["0 */6 * * *", "5,35 1-5/2 ? JAN-mar sun", "@daily", "@every 6h", "CRON_TZ=Europe/Oslo 0 2 * * *"];
    for (const schedule of [...lines, "none"]) assert.equal(backupSchema.parse({ schedule }).schedule, schedule);
  });

  it("says what is wrong with a schedule", () => {
    for (const [schedule, cause] of [
      ["daily", /five fields/],
      ["0 0 2 * * *", /five fields/],
      ["0 24 * * *", /hour must be within 0-23/],
      ["*/0 * * * *", /minute/],
      ["0 5-1 * * *", /hour/],
      ["0 0 * smarch *", /month/],
      ["0 0 * * 7", /day of the week/],
      ["@every 5s", /once a minute/],
      ["CRON_TZ=Mars/Base 0 2 * * *", /not a time zone/],
    ])
      assert.match(problems({ schedule }), cause);
  });

  it("has no mode that copies files, which HyperShift's plugin would restore as an empty etcd", () => {
    assert.match(problems({ volumes: "files" }), /^backup\.volumes: /);
  });

  it("refuses keys that exclude each other", () => {
    assert.match(problems({ storageLocation: "default", s3: BUCKET }), /^backup\.storageLocation: .* Keep one/);
    assert.match(problems({ oadp: { channel: "stable" } }), /^backup\.oadp: has no effect without `s3`/);
  });

  it("refuses a bucket that cannot work, and shows no secret", () => {
    const s3 = (changes) => problems({ s3: { ...BUCKET, ...changes } });
    assert.match(s3({ bucket: "s3://backups/prod" }), /^backup\.s3\.bucket: .* as `prefix`/);
    assert.match(s3({ region: undefined }), /^backup\.s3\.region: is required/);
    const both = [s3({ secretAccessKey: "hidden-word\n[other]" }), s3({ url: "https://me:hidden-word@s3.example" })];
    assert.match(both.join("\n"), /^backup\.s3\.secretAccessKey: .*\nbackup\.s3\.url: has a login/);
    assert.doesNotMatch(both.join(), /hidden-word/);
  });
});
