// SPDX-License-Identifier: GPL-2.0-only
/* Pools that belong to a device. */
#include <linux/platform_device.h>

#include "support.h"

#define DEVICE		"kpool-kunit"
#define DESTROYED	"kpool: " DEVICE ".0: destroyed with 1 object"

struct bench {
	struct platform_driver driver;
	struct platform_device *device;
	const struct kpool_options *options;
	int result;		/* of a probe that has its pool */
	struct kpool *pool;
	void *witness;		/* left live, so that the pool's end shows in the log */
};

static int probe(struct platform_device *device)
{
	struct bench *bench = container_of(device->dev.driver, struct bench, driver.driver);

	bench->pool = devm_kpool_create(&device->dev, dev_name(&device->dev), bench->options);
	if (IS_ERR(bench->pool))
		return PTR_ERR(bench->pool);
	kpool_free(bench->witness);
	bench->witness = kpool_alloc(bench->pool, 64, GFP_KERNEL);
	return bench->result;
}

static struct bench *plug(struct kunit *test, const struct kpool_options *options, int result)
{
	struct bench *bench = scratch(test, sizeof(*bench));

	bench->options = options;
	bench->result = result;
	bench->driver.probe = probe;
	bench->driver.driver.name = DEVICE;
	bench->driver.driver.probe_type = PROBE_FORCE_SYNCHRONOUS;
	bench->device = platform_device_register_simple(DEVICE, 0, NULL, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, bench->device);

	/* No owner: Linux 6.1 runs the tests before this module is in sysfs. */
	KUNIT_ASSERT_EQ(test, register_ownerless(&bench->driver), 0);
	return bench;
}

static void unplug(struct bench *bench)
{
	platform_device_unregister(bench->device);
	platform_driver_unregister(&bench->driver);
	kpool_free(bench->witness);
}

static void unbind_destroys_the_pool_and_a_new_bind_gets_its_name(struct kunit *test)
{
	struct bench *bench = plug(test, &(struct kpool_options){ .max_small = 8 }, 0);

	KUNIT_EXPECT_NOT_NULL(test, bench->witness);
	if (bench->witness)
		EXPECT_STAT(test, bench->pool, large_objects, 1);
	KUNIT_EXPECT_EQ(test, logged(test, DESTROYED), 0);
	device_release_driver(&bench->device->dev);
	KUNIT_EXPECT_EQ(test, logged(test, DESTROYED), 1);

	KUNIT_EXPECT_EQ(test, device_attach(&bench->device->dev), 1);
	unplug(bench);
	KUNIT_EXPECT_EQ(test, logged(test, DESTROYED), 2);
}

static void failed_probe_destroys_the_pool(struct kunit *test)
{
	struct bench *bench = plug(test, NULL, -ENODEV);

	KUNIT_EXPECT_NULL(test, bench->device->dev.driver);
	KUNIT_EXPECT_EQ(test, logged(test, DESTROYED), 1);
	unplug(bench);
	KUNIT_EXPECT_EQ(test, logged(test, DESTROYED), 1);
}

static void bad_options_fail_the_probe(struct kunit *test)
{
	struct bench *bench = plug(test, &(struct kpool_options){ .max_small = 1 }, 0);

	KUNIT_EXPECT_EQ(test, PTR_ERR(bench->pool), -EINVAL);
	KUNIT_EXPECT_NULL(test, bench->device->dev.driver);
	unplug(bench);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(unbind_destroys_the_pool_and_a_new_bind_gets_its_name),
	KUNIT_CASE(failed_probe_destroys_the_pool),
	KUNIT_CASE(bad_options_fail_the_probe),
	{}
};

KPOOL_SUITE(devm);
