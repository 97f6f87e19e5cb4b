// What another platform's steps need to call OpenStack. It does not load Pulumi.

export { OpenStackApi } from "../api";
