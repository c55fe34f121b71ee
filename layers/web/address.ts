import { BlockList, isIPv4, isIPv6 } from "node:net";

const RESERVED_V4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
];

const rangesOf = (family: "ipv4" | "ipv6", ranges: ReadonlyArray<string>): ((address: string) => boolean) => {
  const list = new BlockList();
  for (const [network = "", bits] of ranges.map((range) => range.split("/")))
    list.addSubnet(network, Number(bits), family);
  return (address) => list.check(address, family);
};

const isReservedV4 = rangesOf("ipv4", RESERVED_V4);
// Global unicast and NAT64. Loopback, link-local, unique-local and IPv4-mapped addresses all lie outside them.
const isGlobalV6 = rangesOf("ipv6", ["2000::/3", "64:ff9b::/96"]);
// Teredo, 6to4 and NAT64 carry an IPv4 address.
const isReservedV6 = rangesOf("ipv6", [
  "2001::/32",
  "2002::/16",
  ...RESERVED_V4.map((range) => `64:ff9b::${range.replace(/\d+$/, (bits) => String(96 + Number(bits)))}`),
]);

/** Whether an IP address is on the public internet. Text that is no address is not. */
export const isPublicAddress = (address: string): boolean =>
  isIPv4(address) ? !isReservedV4(address) : isIPv6(address) && isGlobalV6(address) && !isReservedV6(address);
