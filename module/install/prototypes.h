/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The declarations and the words that only watching needs, for the rows of imports.h that
 * are not served and for those of failable.h. Include this last, as wrapper.h.
 *
 * checkpatch-ignore: COMPLEX_MACRO,MACRO_ARG_UNUSED,SPACING, as the words are declarations.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON,CONST_STRUCT
 * checkpatch-ignore: MACRO_ARG_REUSE
 */
#ifndef KPOOL_INSTALL_PROTOTYPES_H
#define KPOOL_INSTALL_PROTOTYPES_H

#include <crypto/aead.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>
#include <linux/blk-mq.h>
#include <linux/cdev.h>
#include <linux/dmapool.h>
#include <linux/etherdevice.h>
#include <linux/kthread.h>
#include <linux/mempool.h>
#include <linux/parser.h>
#include <linux/posix_acl.h>
#include <linux/proc_fs.h>
#include <linux/rhashtable-types.h>
#include <linux/seq_file.h>
#include <net/dst_cache.h>
#include <net/dst_metadata.h>
#include <net/gro_cells.h>
#include <net/sock.h>

#include "wrapper.h"

#define KPOOL_WORD_acl		const struct posix_acl *acl
#define KPOOL_WORD_address	unsigned long address
#define KPOOL_WORD_alignment	unsigned int alignment
#define KPOOL_WORD_amount	s64 amount
#define KPOOL_WORD_attribute	const struct device_attribute *attribute
#define KPOOL_WORD_attributes	unsigned long attributes
#define KPOOL_WORD_bdev		struct block_device *bdev
#define KPOOL_WORD_bin_attribute	const struct bin_attribute *bin_attribute
#define KPOOL_WORD_bio_set	struct bio_set *bio_set
#define KPOOL_WORD_cache_args	struct kmem_cache_args *cache_args
#define KPOOL_WORD_count	int count
#define KPOOL_WORD_counter	struct percpu_counter *counter
#define KPOOL_WORD_ctor		void (*ctor)(void *)
#define KPOOL_WORD_data		void *data
#define KPOOL_WORD_dentry	struct dentry *dentry
#define KPOOL_WORD_dev		struct device *dev
#define KPOOL_WORD_dma		dma_addr_t *dma
#define KPOOL_WORD_dma_pool	struct dma_pool *dma_pool
#define KPOOL_WORD_dst_cache	struct dst_cache *dst_cache
#define KPOOL_WORD_empty	mempool_free_t *empty
#define KPOOL_WORD_family	int family
#define KPOOL_WORD_file		struct file *file
#define KPOOL_WORD_fill		mempool_alloc_t *fill
#define KPOOL_WORD_first	unsigned int first
#define KPOOL_WORD_flags	unsigned int flags
#define KPOOL_WORD_from		int from
#define KPOOL_WORD_gro_cells	struct gro_cells *gro_cells
#define KPOOL_WORD_group	const struct attribute_group *group
#define KPOOL_WORD_id		u32 *id
#define KPOOL_WORD_ida		struct ida *ida
#define KPOOL_WORD_idr		struct idr *idr
#define KPOOL_WORD_index	unsigned long index
#define KPOOL_WORD_inode	struct inode *inode
#define KPOOL_WORD_key		struct lock_class_key *key
#define KPOOL_WORD_kobject	struct kobject *kobject
#define KPOOL_WORD_last		unsigned int last
#define KPOOL_WORD_length	unsigned int length
#define KPOOL_WORD_limits	struct queue_limits *limits
#define KPOOL_WORD_mask		unsigned int mask
#define KPOOL_WORD_mempool	mempool_t *mempool
#define KPOOL_WORD_metadata	enum metadata_type metadata
#define KPOOL_WORD_mode		umode_t mode
#define KPOOL_WORD_name		const char *name
#define KPOOL_WORD_naming	unsigned char naming
#define KPOOL_WORD_napi		struct napi_struct *napi
#define KPOOL_WORD_net		struct net *net
#define KPOOL_WORD_netdev	struct net_device *netdev
#define KPOOL_WORD_nodes	nodemask_t *nodes
#define KPOOL_WORD_opf		blk_opf_t opf
#define KPOOL_WORD_original	const struct sk_buff *original
#define KPOOL_WORD_page		struct page *page
#define KPOOL_WORD_parent	struct proc_dir_entry *parent
#define KPOOL_WORD_percpu	void __percpu *percpu
#define KPOOL_WORD_plain_attribute	const struct attribute *plain_attribute
#define KPOOL_WORD_proc_ops	const struct proc_ops *proc_ops
#define KPOOL_WORD_proto	struct proto *proto
#define KPOOL_WORD_qstr		const struct qstr *qstr
#define KPOOL_WORD_release	dr_release_t release
#define KPOOL_WORD_rhashtable	struct rhashtable *rhashtable
#define KPOOL_WORD_rhashtable_params	const struct rhashtable_params *rhashtable_params
#define KPOOL_WORD_seq_ops	const struct seq_operations *seq_ops
#define KPOOL_WORD_setup	void (*setup)(struct net_device *)
#define KPOOL_WORD_sg_table	struct sg_table *sg_table
#define KPOOL_WORD_show		int (*show)(struct seq_file *, void *)
#define KPOOL_WORD_skb		struct sk_buff *skb
#define KPOOL_WORD_slab_flags	slab_flags_t slab_flags
#define KPOOL_WORD_socket	struct socket **socket
#define KPOOL_WORD_substring	const substring_t *substring
#define KPOOL_WORD_super	struct super_block *super
#define KPOOL_WORD_tag_set	struct blk_mq_tag_set *tag_set
#define KPOOL_WORD_target	struct kobject *target
#define KPOOL_WORD_thread	int (*thread)(void *)
#define KPOOL_WORD_to		int to
#define KPOOL_WORD_vectors	unsigned short vectors
#define KPOOL_WORD_workqueue	struct workqueue_struct *workqueue
#define KPOOL_WORD_xa_limit	struct xa_limit xa_limit
#define KPOOL_WORD_xarray	struct xarray *xarray
#define KPOOL_WORD_yes		bool yes

/* Make a name of the arguments after @last, so that they can be passed on as "%s", more. */
#define KPOOL_FORMAT_NAME(last)				\
	char more[128];					\
	va_list args;					\
							\
	va_start(args, last);				\
	vsnprintf(more, sizeof(more), text, args);	\
	va_end(args);					\
	text = "%s"

/* For a function that leaves its structure safe to destroy, even when it fails. */
#define cleared(it)		(memset(it, 0, sizeof(*(it))), -ENOMEM)

/* exports.sh compiles this file with that macro, and leaves out the rows that give an error. */
#ifdef __KPOOL_CHECK_PROTOTYPES
#define __KPOOL_IMPORT(symbol, licence, kind, served, type, params, what) \
	type __kpool_row_##symbol KPOOL_DECLARE params;			\
	static_assert(__same_type(symbol, __kpool_row_##symbol));
#include "imports.h"
#include "failable.h"
#endif

#endif /* KPOOL_INSTALL_PROTOTYPES_H */
