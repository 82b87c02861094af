// SPDX-License-Identifier: GPL-2.0-only
/*
 * The shared half of level two: the blocks of one class on one node.
 *
 * Each block lists its own free objects, so it knows when it is empty and can
 * go back to the kernel. Objects behind a corrupt link are abandoned: they
 * count as live from then on, and their blocks are never freed.
 */
#include "cache/bin.h"
#include "trace.h"

void kpool_bin_init(struct kpool *pool, int node, unsigned int class)
{
	struct kpool_bin *bin = kpool_bin(pool, node, class);

	spin_lock_init(&bin->lock);
	INIT_LIST_HEAD(&bin->partial);
	INIT_LIST_HEAD(&bin->full);
	INIT_LIST_HEAD(&bin->empty);
	bin->pool = pool;
	bin->class = class;
	bin->node = node;
}

void kpool_bin_corrupt(struct kpool *pool, unsigned int class, const void *object)
{
	kpool_misuse(pool,
		     "corrupt free list at %u-byte object %p: written after free, or freed twice",
		     kpool_classes[class].size, object);
}

static void chain_append(struct kpool_chain *chain, void *head, void *tail, unsigned int count)
{
	if (chain->count)
		kpool_link_write(chain->tail, head);
	else
		chain->head = head;
	chain->tail = tail;
	chain->count += count;
}

/* Fill @chain towards @want from @block. Returns the object whose link is corrupt, if any. */
static void *take_from(struct kpool_block *block, struct kpool_chain *chain, unsigned int want)
{
	unsigned int i, count = want - chain->count;
	void *last = NULL, *next = block->head;

	if (block->free <= count) {
		chain_append(chain, block->head, block->tail, block->free);
		block->free = 0;
		return NULL;
	}

	for (i = 0; i < count; i++) {
		last = next;
		if (!kpool_link_read(last, &next)) {
			block->free = 0;
			return last;
		}
	}
	chain_append(chain, block->head, last, count);
	block->head = next;
	block->free -= count;
	return NULL;
}

/* Fill @chain towards @want, from the blocks that @bin has. */
void kpool_bin_take(struct kpool_bin *bin, struct kpool_chain *chain, unsigned int want)
{
	struct kpool_block *block;
	void *corrupt = NULL;
	unsigned long flags;

	/* A stale answer costs at most a new block. */
	if (!data_race(bin->free))
		return;

	spin_lock_irqsave(&bin->lock, flags);
	while (chain->count < want && bin->free && !corrupt) {
		if (list_empty(&bin->partial)) {
			list_move(bin->empty.next, &bin->partial);
			bin->nr_empty--;
			kpool_idle_sub(bin->pool, kpool_bin_cost(bin->class));
		}
		block = list_first_entry(&bin->partial, struct kpool_block, list);
		bin->free -= block->free;
		corrupt = take_from(block, chain, want);
		bin->free += block->free;
		if (!block->free)
			list_move(&block->list, &bin->full);
	}
	spin_unlock_irqrestore(&bin->lock, flags);

	if (corrupt)
		kpool_bin_corrupt(bin->pool, bin->class, corrupt);
}

static void carve(struct kpool_block *block, struct page *page, struct kpool_bin *bin)
{
	const struct kpool_class *class = &kpool_classes[bin->class];
	void *cache = (void __force *)(bin->pool->caches + bin->class);
	unsigned int i;
	void *object;

	block->bin = bin;
	block->base = page_address(page);
	block->head = block->base;
	block->tail = block->base + (class->objects - 1) * class->size;
	block->free = class->objects;
	kpool_map_cover(block->base, class->bytes);

	for (i = 0; i < class->bytes >> PAGE_SHIFT; i++)
		kpool_page_label(page + i, &kpool_marks[bin->node], cache, (unsigned long)block);
	for (object = block->head; object != block->tail; object += class->size)
		kpool_link_write(object, object + class->size);
	kpool_shadow(block->base, class->bytes, KPOOL_SHADOW_BEYOND);
}

/*
 * Get one new block, for @bin's node if it can be had there, and fill @chain
 * towards @want from it. Nothing is locked while the kernel allocates, so no
 * other caller waits for this one.
 */
bool kpool_bin_grow(struct kpool_bin *bin, struct kpool_chain *chain, unsigned int want,
		    struct kpool_request *req, gfp_t gfp)
{
	size_t bytes = kpool_classes[bin->class].bytes, cost = kpool_bin_cost(bin->class);
	struct kpool *pool = bin->pool;
	struct kpool_block *block;
	unsigned long flags;
	struct page *page;

	if (!kpool_charge(pool, cost, req))
		return false;

	/* Level one stands behind this, and needs no run of pages. */
	if (bytes > PAGE_SIZE)
		gfp = (gfp & ~__GFP_RETRY_MAYFAIL) | __GFP_NORETRY;
	block = kmalloc_node(sizeof(*block), kpool_bookkeeping_gfp(gfp), bin->node);
	if (!block)
		goto uncharge;
	page = kpool_pages_alloc(bin->node, bytes, gfp);
	if (!page)
		goto free_descriptor;

	bin = kpool_bin(pool, page_to_nid(page), bin->class);
	carve(block, page, bin);
	take_from(block, chain, want);

	spin_lock_irqsave(&bin->lock, flags);
	list_add(&block->list, block->free ? &bin->partial : &bin->full);
	bin->blocks++;
	bin->free += block->free;
	spin_unlock_irqrestore(&bin->lock, flags);

	kpool_note_peak(pool);
	kpool_watch(pool);
	trace_kpool_block_alloc(pool, page_address(page), cost);
	return true;

free_descriptor:
	kfree(block);
uncharge:
	kpool_uncharge(pool, cost);
	return false;
}

static void free_blocks(struct kpool *pool, unsigned int class, struct list_head *blocks)
{
	size_t bytes = kpool_classes[class].bytes;
	struct kpool_block *block, *next;
	unsigned int i;

	list_for_each_entry_safe(block, next, blocks, list) {
		struct page *page = virt_to_page(block->base);

		trace_kpool_block_free(pool, block->base, kpool_bin_cost(class));
		for (i = 0; i < bytes >> PAGE_SHIFT; i++)
			kpool_page_unlabel(page + i);
		kpool_pages_free(page, bytes);
		kfree(block);
		kpool_uncharge(pool, kpool_bin_cost(class));
	}
}

/* Returns false if @object is plainly free already. An empty block may move to @surplus. */
static bool put_one(struct kpool_block *block, void *object, struct list_head *surplus)
{
	struct kpool_bin *bin = block->bin;
	unsigned int objects = kpool_classes[bin->class].objects;

	if (block->free == objects || (block->free && block->head == object))
		return false;

	if (!block->free) {
		__kpool_poke(object, 0);	/* under init_on_free, the one word left to clear */
		block->tail = object;
		list_move_tail(&block->list, &bin->partial);
	} else {
		kpool_link_write(object, block->head);
	}
	block->head = object;
	bin->free++;
	if (++block->free < objects)
		return true;

	if (kpool_idle_add(bin->pool, kpool_bin_cost(bin->class))) {
		list_move(&block->list, &bin->empty);
		bin->nr_empty++;
	} else {
		list_move(&block->list, surplus);
		bin->blocks--;
		bin->free -= objects;
	}
	return true;
}

/* The block of @object, or NULL if it is not of this pool and class. */
static struct kpool_block *block_of(struct kpool *pool, unsigned int class, const void *object)
{
	struct page *page = kpool_small_page(object);

	if (!page || kpool_page_owner(page) != (void __force *)(pool->caches + class))
		return NULL;
	return kpool_page_block(page);
}

/*
 * Return the list of @count objects that starts at @object, each to its own
 * node's bin. If these may be the last of a destroyed pool, the caller is
 * within rcu_read_lock().
 */
void kpool_bin_put(struct kpool *pool, unsigned int class, void *object, unsigned int count)
{
	struct kpool_block *block = count ? block_of(pool, class, object) : NULL;
	LIST_HEAD(surplus);

	while (block) {
		struct kpool_bin *bin = block->bin;
		unsigned int step = KPOOL_BIN_STEP;
		unsigned long flags;

		spin_lock_irqsave(&bin->lock, flags);
		do {
			void *next = NULL;

			if ((count > 1 && !kpool_link_read(object, &next)) ||
			    !put_one(block, object, &surplus) || !--count) {
				block = NULL;
				break;
			}
			if (((unsigned long)object ^ (unsigned long)next) & PAGE_MASK)
				block = block_of(pool, class, next);
			object = next;
		} while (block && block->bin == bin && --step);
		spin_unlock_irqrestore(&bin->lock, flags);
	}

	if (count)
		kpool_bin_corrupt(pool, class, object);
	free_blocks(pool, class, &surplus);
}

/* Give the empty blocks back to the kernel. */
void kpool_bin_release(struct kpool_bin *bin)
{
	unsigned long flags;
	LIST_HEAD(empty);

	/* A block that empties just now can stay. */
	if (!data_race(bin->nr_empty))
		return;

	spin_lock_irqsave(&bin->lock, flags);
	list_splice_init(&bin->empty, &empty);
	bin->blocks -= bin->nr_empty;
	bin->free -= bin->nr_empty * kpool_classes[bin->class].objects;
	kpool_idle_sub(bin->pool, bin->nr_empty * kpool_bin_cost(bin->class));
	bin->nr_empty = 0;
	spin_unlock_irqrestore(&bin->lock, flags);

	free_blocks(bin->pool, bin->class, &empty);
}
