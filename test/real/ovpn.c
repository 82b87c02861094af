// SPDX-License-Identifier: GPL-2.0-only
/*
 * ovpn DEVICE: make an ovpn-dco tunnel its own peer, and check that a packet which is sent into it
 * comes out again. OpenVPN itself would spend seconds on a handshake under emulation.
 */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <net/if.h>
#include <poll.h>
#include <string.h>

#include <linux/genetlink.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/ovpn_dco.h>

#define PEER 1

static struct {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	char attributes[4096];
} message;

static int netlink, family, device;

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static char *tail(void)
{
	return (char *)&message + message.header.nlmsg_len;
}

static struct nlattr *put(int type, const void *data, int size)
{
	struct nlattr *attribute = (struct nlattr *)tail();

	*attribute = (struct nlattr){ .nla_len = NLA_HDRLEN + size, .nla_type = type };
	memcpy(tail() + NLA_HDRLEN, data, size);
	message.header.nlmsg_len += NLA_ALIGN(attribute->nla_len);
	return attribute;
}

#define PUT(type, kind, value) put(type, &(kind) { value }, sizeof(kind))

static struct nlattr *nest(int type)
{
	return put(type | NLA_F_NESTED, "", 0);
}

static void end_nest(struct nlattr *attribute)
{
	attribute->nla_len = tail() - (char *)attribute;
}

static void begin(int type, int command, int flags)
{
	memset(&message, 0, sizeof(message));
	message.header.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN);
	message.header.nlmsg_type = type;
	message.header.nlmsg_flags = NLM_F_REQUEST | flags;
	message.generic.cmd = command;
}

/* The answer replaces the request. */
static void call(const char *what)
{
	must(send(netlink, &message, message.header.nlmsg_len, 0), what);
	must(recv(netlink, &message, sizeof(message), MSG_DONTWAIT), what);
	if (message.header.nlmsg_type == NLMSG_ERROR) {
		errno = -((struct nlmsgerr *)NLMSG_DATA(&message))->error;
		must(-errno, what);
	}
}

static void find_family(void)
{
	struct nlattr *attribute = (struct nlattr *)message.attributes;

	begin(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	put(CTRL_ATTR_FAMILY_NAME, OVPN_NL_NAME, sizeof(OVPN_NL_NAME));
	call(OVPN_NL_NAME);
	while (attribute->nla_type != CTRL_ATTR_FAMILY_ID)
		attribute = (void *)attribute + NLA_ALIGN(attribute->nla_len);
	family = *(__u16 *)(attribute + 1);
}

static struct nlattr *begin_command(int command, int type)
{
	begin(family, command, NLM_F_ACK);
	PUT(OVPN_ATTR_IFINDEX, __u32, device);
	return nest(type);
}

static void add_peer(void)
{
	struct sockaddr_in self = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	struct nlattr *peer = begin_command(OVPN_CMD_NEW_PEER, OVPN_ATTR_NEW_PEER);
	int udp = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");

	must(bind(udp, (void *)&self, sizeof(self)), "bind");
	must(getsockname(udp, (void *)&self, &(socklen_t){ sizeof(self) }), "getsockname");
	PUT(OVPN_NEW_PEER_ATTR_PEER_ID, __u32, PEER);
	PUT(OVPN_NEW_PEER_ATTR_SOCKET, __u32, udp);
	put(OVPN_NEW_PEER_ATTR_SOCKADDR_REMOTE, &self, sizeof(self));
	end_nest(peer);
	call("add the peer");
}

static void put_direction(int type)
{
	struct nlattr *direction = nest(type);

	put(OVPN_KEY_DIR_ATTR_CIPHER_KEY, "sixteen bytes...", 16);
	put(OVPN_KEY_DIR_ATTR_NONCE_TAIL, "and more", 8);
	end_nest(direction);
}

static void add_key(void)
{
	struct nlattr *key = begin_command(OVPN_CMD_NEW_KEY, OVPN_ATTR_NEW_KEY);

	PUT(OVPN_NEW_KEY_ATTR_PEER_ID, __u32, PEER);
	PUT(OVPN_NEW_KEY_ATTR_KEY_SLOT, __u8, OVPN_KEY_SLOT_PRIMARY);
	PUT(OVPN_NEW_KEY_ATTR_KEY_ID, __u8, 0);
	PUT(OVPN_NEW_KEY_ATTR_CIPHER_ALG, __u16, OVPN_CIPHER_ALG_AES_GCM);
	put_direction(OVPN_NEW_KEY_ATTR_ENCRYPT_KEY);
	put_direction(OVPN_NEW_KEY_ATTR_DECRYPT_KEY);
	end_nest(key);
	call("add the key");
}

static void send_packet(void)
{
	static const char sent[32] = "\x45\x00\x00\x20\x00\x00\x00\x00\x01\xfd\x00\x00"
				     "\xc0\x00\x02\x01\xc0\x00\x02\x02payload";
	struct sockaddr_ll tunnel = { AF_PACKET, htons(ETH_P_IP), device };
	struct pollfd raw = { must(socket(AF_PACKET, SOCK_DGRAM, 0), "socket"), POLLIN };
	char received[sizeof(sent)];

	must(bind(raw.fd, (void *)&tunnel, sizeof(tunnel)), "bind");
	must(send(raw.fd, sent, sizeof(sent), 0), "send");
	poll(&raw, 1, 1000);
	must(recv(raw.fd, received, sizeof(received), MSG_DONTWAIT), "receive");
	if (memcmp(sent, received, sizeof(sent)))
		errx(1, "the tunnel changed the packet");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: ovpn DEVICE");
	device = if_nametoindex(argv[1]);
	netlink = must(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC), "socket");
	find_family();
	add_peer();
	add_key();
	send_packet();
	return 0;
}
