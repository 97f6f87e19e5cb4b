import type { z } from "zod";
import { type Field, objectName } from "../../components/input/fields";
import { listOf, optional, section, withDefault } from "../../components/input/schema";
import { quantityValue, size } from "../../components/input/units";
import { osImageSchema } from "./os-images";

function atLeast(minimum: string): Field<string> {
  return size.refine((given) => quantityValue(given) >= quantityValue(minimum), {
    error: `is less than the ${minimum} that the service needs. Raise it.`,
  });
}

export const serviceShape = {
  storageClassName: optional(
    objectName,
    "The StorageClass of the assisted service's volumes, in place of the default.",
  ),
  databaseStorage: withDefault(atLeast("1Gi"), "10Gi", "The size of its database's volume."),
  filesystemStorage: withDefault(atLeast("1Gi"), "100Gi", "The size of the volume for its logs and manifests."),
  imageStorage: optional(
    atLeast("10Gi"),
    "The size of a volume for the OS images, at 2Gi each. Without one they are downloaded at each restart.",
  ),
  osImages: optional(
    listOf(osImageSchema),
    "Where the RHCOS images for discovery come from. Without it, the service downloads all that it knows of.",
  ),
};

export const serviceSchema = section(serviceShape);

export type ServiceSettings = z.output<typeof serviceSchema>;
