#pragma once

#include "config/domain_xml.h"

// libvirt has no kind of interface for a socket in the file system. So it is told of a user network, which it
// gives a slot and a boot order, and QEMU is told to plug that card in elsewhere.
namespace vprov::libvirt {

Xml session_interface_xml(const Attachment& attachment);
// The children of <domain> that go with those interfaces.
std::vector<Xml> session_links_xml(const Config& config, const DomainParts& parts);

// QEMU's name for a card's router.
std::string router_id(std::size_t card);

}  // namespace vprov::libvirt
