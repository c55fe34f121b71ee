import { expect, it } from "@effect/vitest";
import { isPublicAddress } from "../../../layers/web/address.ts";

it.each(
  `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.1 169.254.0.1 172.16.0.1 172.31.255.255
  192.168.1.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 ff02::1 ::ffff:127.0.0.1 ::ffff:a00:1
  ::ffff:9.9.9.9 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::7f00:1 2002:7f00:1:: 2001::1 localhost 0x7f.1`.split(/\s+/),
)("%s is not public", (address) => expect(isPublicAddress(address)).toBe(false));

it.each(
  "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.1.1.1 2606:4700::1 64:ff9b::9.9.9.9".split(
    " ",
  ),
)("%s is public", (address) => expect(isPublicAddress(address)).toBe(true));
