// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the guest's workloads need and busybox lacks. Each command that takes ROUNDS prints the
 * nanoseconds that one round took, which under -icount are instructions.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include <linux/dm-ioctl.h>
#include <linux/if_bridge.h>
#include <linux/if_tun.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <linux/sockios.h>
#include <linux/videodev2.h>

#define CHUNK 4096

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* The first round is not counted: it fills the caches. */
static void repeat(void (*round)(const char *, int), const char *path, int count, int rounds)
{
	long long start;

	round(path, count);
	start = now();
	for (int i = 0; i < rounds; i++)
		round(path, count);
	if (rounds)
		printf("%lld\n", (now() - start) / rounds);
}

static void list(const char *path, int expected)
{
	static char buffer[32768];
	int dir = must(open(path, O_RDONLY | O_DIRECTORY), path);
	int count = -2;
	long size;

	while ((size = must(getdents64(dir, buffer, sizeof(buffer)), "getdents")))
		for (long at = 0; at < size; at += ((struct dirent64 *)(buffer + at))->d_reclen)
			count++;
	close(dir);
	if (count != expected)
		errx(1, "%s has %d entries, not %d", path, count, expected);
}

/* Run a command while the directory is open, and has been read from. */
static void hold(const char *path, char **command)
{
	char buffer[256];

	must(getdents64(must(open(path, O_RDONLY), path), buffer, sizeof(buffer)), "getdents");
	must(execvp(command[0], command), command[0]);
}

static void create(const char *prefix, int count)
{
	char path[256];

	for (int i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s%d", prefix, i);
		close(must(creat(path, 0644), path));
	}
}

static void churn(const char *prefix, int count)
{
	char path[256];

	create(prefix, count);
	for (int i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s%d", prefix, i);
		must(unlink(path), path);
	}
}

/* Each round goes on from the last, so that every write is the first to its chunk. */
static void overwrite(const char *path, int count)
{
	static off_t offset;
	int device = must(open(path, O_WRONLY | O_DIRECT), path);
	void *chunk = aligned_alloc(CHUNK, CHUNK);

	memset(chunk, 'x', CHUNK);
	for (int i = 0; i < count; i++, offset += CHUNK)
		must(pwrite(device, chunk, CHUNK, offset), path);
	free(chunk);
	close(device);
}

/* Write @word to the start of a device, past the page cache. */
static void put_word(const char *path, const char *word)
{
	int device = must(open(path, O_WRONLY | O_DIRECT | O_SYNC), path);
	char *chunk = memset(aligned_alloc(CHUNK, CHUNK), 0, CHUNK);

	snprintf(chunk, CHUNK, "%s", word);
	must(write(device, chunk, CHUNK), path);
}

static void has_word(const char *path, const char *word)
{
	char *chunk = aligned_alloc(CHUNK, CHUNK);

	must(read(must(open(path, O_RDONLY | O_DIRECT), path), chunk, CHUNK), path);
	if (strncmp(chunk, word, CHUNK))
		errx(1, "%s does not start with '%s'", path, word);
}

/* The port goes when this process does. */
static int add_tap(const char *bridge)
{
	struct ifreq request = { .ifr_name = "tap0", .ifr_flags = IFF_TAP | IFF_NO_PI };
	int tap = must(open("/dev/net/tun", O_RDWR), "tun");
	int control = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");

	must(ioctl(tap, TUNSETIFF, &request), "create tap0");
	request.ifr_flags = IFF_UP;
	must(ioctl(control, SIOCSIFFLAGS, &request), "bring up tap0");
	must(ioctl(control, SIOCGIFINDEX, &request), "find tap0");
	snprintf(request.ifr_name, IFNAMSIZ, "%s", bridge);
	must(ioctl(control, SIOCBRADDIF, &request), "add tap0");
	close(control);
	return tap;
}

static int open_attribute(const char *bridge, const char *name, int flags)
{
	char path[256];

	snprintf(path, sizeof(path), "/sys/class/net/%s/%s", bridge, name);
	return must(open(path, flags), path);
}

/* Have the bridge learn @count addresses and one multicast group, and flush the addresses. */
static void learn(const char *bridge, int count)
{
	static const char igmp_report[60] =
		"\x01\x00\x5e\x01\x01\x01\x02\x00\x00\x01\x00\x00\x08\x00"
		"\x45\x00\x00\x1c\x00\x00\x00\x00\x01\x02\x07\xdc\xc0\x00\x02\x02\xef\x01\x01\x01"
		"\x16\x00\xf9\xfc\xef\x01\x01\x01";
	char frame[60] = "\x02\x00\x00\x00\x00\x00\x02\x00\x00\x00\x00\x00\x88\xb5";
	struct __fdb_entry entry;
	static int tap;
	int file;

	if (!tap) {
		tap = add_tap(bridge);
		must(write(tap, igmp_report, sizeof(igmp_report)), "send");
	}
	for (int i = 0; i < count; i++) {
		frame[10] = i >> 8;
		frame[11] = i;
		must(write(tap, frame, sizeof(frame)), "send");
	}

	file = open_attribute(bridge, "brforward", O_RDONLY);
	if (pread(file, &entry, sizeof(entry), count * sizeof(entry)) != sizeof(entry))
		errx(1, "%s has fewer than %d addresses", bridge, count);
	close(file);

	file = open_attribute(bridge, "bridge/flush", O_WRONLY);
	must(write(file, "1", 1), "flush");
	close(file);
}

static void set_acl(const char *path)
{
	static const int tags[] = { ACL_USER_OBJ, ACL_USER, ACL_GROUP_OBJ, ACL_MASK, ACL_OTHER };
	struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[5];
	} acl = { .header.a_version = htole32(POSIX_ACL_XATTR_VERSION) };

	for (int i = 0; i < 5; i++) {
		acl.entries[i].e_tag = htole16(tags[i]);
		acl.entries[i].e_perm = htole16(ACL_READ | ACL_WRITE);
		acl.entries[i].e_id = htole32(1000);
	}
	must(setxattr(path, "system.posix_acl_access", &acl, sizeof(acl), 0), path);
}

/* A frame that is written to a loopback device can be read from it. */
static void video(const char *path)
{
	struct v4l2_format format = {
		.type = V4L2_BUF_TYPE_VIDEO_OUTPUT,
		.fmt.pix = { .width = 64, .height = 64, .pixelformat = V4L2_PIX_FMT_GREY },
	};
	static char sent[64 * 64] = "frame", received[sizeof(sent)];
	int writer = must(open(path, O_WRONLY), path);

	must(ioctl(writer, VIDIOC_S_FMT, &format), "set the format");
	must(write(writer, sent, sizeof(sent)), "write");
	must(read(must(open(path, O_RDONLY | O_NONBLOCK), path), received, sizeof(sent)), "read");
	if (memcmp(sent, received, sizeof(sent)))
		errx(1, "%s changed the frame", path);
}

struct dm_request {
	struct dm_ioctl header;
	struct dm_target_spec target;
	char parameters[256];
};

static void dm_call(unsigned long command, const char *name, struct dm_request *request)
{
	int control = must(open("/dev/mapper/control", O_RDWR), "device mapper");

	request->header.version[0] = DM_VERSION_MAJOR;
	request->header.data_size = sizeof(*request);
	request->header.data_start = sizeof(request->header);
	snprintf(request->header.name, DM_NAME_LEN, "%s", name);
	must(ioctl(control, command, request), name);
	close(control);
}

/* Make /dev/mapper/@name, of one target. */
static void dm_create(const char *name, int sectors, const char *type, const char *parameters)
{
	struct dm_request table = { .header.target_count = 1, .target.length = sectors };
	struct dm_request device = {}, resume = {};
	char path[256];

	snprintf(table.target.target_type, DM_MAX_TYPE_NAME, "%s", type);
	snprintf(table.parameters, sizeof(table.parameters), "%s", parameters);
	dm_call(DM_DEV_CREATE, name, &device);
	dm_call(DM_TABLE_LOAD, name, &table);
	dm_call(DM_DEV_SUSPEND, name, &resume);

	snprintf(path, sizeof(path), "/dev/mapper/%s", name);
	unlink(path);
	must(mknod(path, S_IFBLK | 0600, device.header.dev), path);
}

int main(int argc, char **argv)
{
	const char *command = argc > 1 ? argv[1] : "";
	struct dm_request request = {};

	if (argc == 5 && !strcmp(command, "list"))
		repeat(list, argv[2], atoi(argv[3]), atoi(argv[4]));
	else if (argc == 5 && !strcmp(command, "churn"))
		repeat(churn, argv[2], atoi(argv[3]), atoi(argv[4]));
	else if (argc == 5 && !strcmp(command, "overwrite"))
		repeat(overwrite, argv[2], atoi(argv[3]), atoi(argv[4]));
	else if (argc == 5 && !strcmp(command, "learn"))
		repeat(learn, argv[2], atoi(argv[3]), atoi(argv[4]));
	else if (argc >= 4 && !strcmp(command, "hold"))
		hold(argv[2], argv + 3);
	else if (argc == 4 && !strcmp(command, "create"))
		create(argv[2], atoi(argv[3]));
	else if (argc == 3 && !strcmp(command, "set-acl"))
		set_acl(argv[2]);
	else if (argc == 3 && !strcmp(command, "has-acl"))
		must(getxattr(argv[2], "system.posix_acl_access", NULL, 0), argv[2]);
	else if (argc == 4 && !strcmp(command, "put"))
		put_word(argv[2], argv[3]);
	else if (argc == 4 && !strcmp(command, "has"))
		has_word(argv[2], argv[3]);
	else if (argc == 3 && !strcmp(command, "video"))
		video(argv[2]);
	else if (argc == 6 && !strcmp(command, "dm-create"))
		dm_create(argv[2], atoi(argv[3]), argv[4], argv[5]);
	else if (argc == 3 && !strcmp(command, "dm-remove"))
		dm_call(DM_DEV_REMOVE, argv[2], &request);
	else
		errx(2, "usage: tool list|churn|overwrite|learn WHERE COUNT ROUNDS\n"
		     "\thold DIRECTORY COMMAND...\n"
		     "\tcreate PREFIX COUNT\n"
		     "\tset-acl|has-acl FILE\n"
		     "\tput|has DEVICE WORD\n"
		     "\tvideo DEVICE\n"
		     "\tdm-create NAME SECTORS TYPE PARAMETERS\n"
		     "\tdm-remove NAME");
	return 0;
}
