/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * More rows for imports.h, which comes first: functions that allocate, and can return an
 * error for want of memory. A watched module's calls of them are failed, and not recorded.
 *
 * The last column is what such a failure returns. A row is left out on a kernel whose
 * prototype differs; see exports.sh.
 *
 *   FAILS		it has flags, or else may sleep
 *   FAILS_ATOMIC	it may be called under a spinlock, whatever its flags are
 *   FAILS_MEMPOOL	it fails only if it may not wait
 *   FAILS_NAMED	its last arguments make a name
 *   FAILS_FORMAT	the last column is the same call with a va_list
 *
 * checkpatch-ignore: SPACING,POINTER_LOCATION, as this is a table.
 */

/* Memory that its device frees */
__KPOOL_ROW(devm_kmalloc, FAILS, 0, void *, (dev, size, gfp), NULL)
__KPOOL_ROW(devm_kmemdup, FAILS, 0, void *, (dev, p, size, gfp), NULL)
__KPOOL_ROW(devm_kstrdup, FAILS, 0, char *, (dev, text, gfp), NULL)
__KPOOL_ROW(devm_kvasprintf, FAILS, 0, char *, (dev, gfp, text, args), NULL)
__KPOOL_ROW(devm_kasprintf, FAILS_FORMAT, 0, char *, (dev, gfp, text, more),
	    devm_kvasprintf(dev, gfp, text, args))
__KPOOL_ROW(__devres_alloc_node, FAILS, 0, void *, (release, size, gfp, node, name), NULL)

/* Memory that has its own way to be freed */
__KPOOL_ROW(bitmap_alloc, FAILS, 0, unsigned long *, (length, gfp), NULL)
__KPOOL_ROW(bitmap_zalloc, FAILS, 0, unsigned long *, (length, gfp), NULL)
__KPOOL_ROW(match_strdup, FAILS, 0, char *, (substring), NULL)
__KPOOL_ROW(dma_alloc_attrs, FAILS, 0, void *, (dev, size, dma, gfp, attributes), NULL)
__KPOOL_ROW(dma_pool_alloc, FAILS, 0, void *, (dma_pool, gfp, dma), NULL)
__KPOOL_ROW(sg_alloc_table, FAILS, 0, int, (sg_table, length, gfp), cleared(sg_table))
__KPOOL_ROW(__percpu_counter_init, FAILS, 0, int, (counter, amount, gfp, key), cleared(counter))
__KPOOL_ROW(__percpu_counter_init_many, FAILS, 0, int, (counter, amount, gfp, length, key),
	    cleared(counter))
__KPOOL_ROW(shrinker_alloc, FAILS_NAMED, 0, struct shrinker *, (flags, text, more), NULL)
__KPOOL_ROW(prepare_creds, FAILS, 0, struct cred *, (), NULL)

/* Tables */
__KPOOL_ROW(idr_alloc, FAILS, 0, int, (idr, data, from, to, gfp), -ENOMEM)
__KPOOL_ROW(idr_alloc_cyclic, FAILS, 0, int, (idr, data, from, to, gfp), -ENOMEM)
__KPOOL_ROW(idr_alloc_u32, FAILS, 0, int, (idr, data, id, index, gfp), -ENOMEM)
__KPOOL_ROW(ida_alloc_range, FAILS, 0, int, (ida, first, last, gfp), -ENOMEM)
__KPOOL_ROW(__xa_insert, FAILS_ATOMIC, 0, int, (xarray, index, data, gfp), -ENOMEM)
__KPOOL_ROW(__xa_alloc, FAILS_ATOMIC, 0, int, (xarray, id, data, xa_limit, gfp), -ENOMEM)
__KPOOL_ROW(rhashtable_init, FAILS, 0, int, (rhashtable, rhashtable_params), cleared(rhashtable))
__KPOOL_ROW(__rhashtable_init, FAILS, 0, int, (rhashtable, rhashtable_params, key),
	    cleared(rhashtable))

/* Threads and ciphers */
__KPOOL_ROW(kthread_create_on_node, FAILS_NAMED, 0, struct task_struct *,
	    (thread, data, node, text, more), ERR_PTR(-ENOMEM))
__KPOOL_ROW(crypto_alloc_aead, FAILS, 0, struct crypto_aead *, (name, flags, mask),
	    ERR_PTR(-ENOMEM))
__KPOOL_ROW(crypto_alloc_ahash, FAILS, 0, struct crypto_ahash *, (name, flags, mask),
	    ERR_PTR(-ENOMEM))
__KPOOL_ROW(crypto_alloc_base, FAILS, 0, struct crypto_tfm *, (name, flags, mask), ERR_PTR(-ENOMEM))
__KPOOL_ROW(crypto_alloc_shash, FAILS, 0, struct crypto_shash *, (name, flags, mask),
	    ERR_PTR(-ENOMEM))
__KPOOL_ROW(crypto_alloc_skcipher, FAILS, 0, struct crypto_skcipher *, (name, flags, mask),
	    ERR_PTR(-ENOMEM))
__KPOOL_ROW(crypto_alloc_sync_skcipher, FAILS, 0, struct crypto_sync_skcipher *,
	    (name, flags, mask), ERR_PTR(-ENOMEM))

/* Entries in /proc and /sys */
__KPOOL_ROW(proc_mkdir, FAILS, 0, struct proc_dir_entry *, (name, parent), NULL)
__KPOOL_ROW(proc_mkdir_data, FAILS, 0, struct proc_dir_entry *, (name, mode, parent, data), NULL)
__KPOOL_ROW(_proc_mkdir, FAILS, 0, struct proc_dir_entry *, (name, mode, parent, data, yes), NULL)
__KPOOL_ROW(proc_symlink, FAILS, 0, struct proc_dir_entry *, (name, parent, text), NULL)
__KPOOL_ROW(proc_create, FAILS, 0, struct proc_dir_entry *, (name, mode, parent, proc_ops), NULL)
__KPOOL_ROW(proc_create_data, FAILS, 0, struct proc_dir_entry *,
	    (name, mode, parent, proc_ops, data), NULL)
__KPOOL_ROW(proc_create_seq_private, FAILS, 0, struct proc_dir_entry *,
	    (name, mode, parent, seq_ops, length, data), NULL)
__KPOOL_ROW(proc_create_net_data, FAILS, 0, struct proc_dir_entry *,
	    (name, mode, parent, seq_ops, length, data), NULL)
__KPOOL_ROW(proc_create_single_data, FAILS, 0, struct proc_dir_entry *,
	    (name, mode, parent, show, data), NULL)
__KPOOL_ROW(proc_create_net_single, FAILS, 0, struct proc_dir_entry *,
	    (name, mode, parent, show, data), NULL)
__KPOOL_ROW(seq_open, FAILS, 0, int, (file, seq_ops), -ENOMEM)
__KPOOL_ROW(seq_open_private, FAILS, 0, int, (file, seq_ops, count), -ENOMEM)
__KPOOL_ROW(__seq_open_private, FAILS, 0, void *, (file, seq_ops, count), NULL)
__KPOOL_ROW(single_open, FAILS, 0, int, (file, show, data), -ENOMEM)
__KPOOL_ROW(kobject_create_and_add, FAILS, 0, struct kobject *, (name, kobject), NULL)
__KPOOL_ROW(sysfs_create_group, FAILS, 0, int, (kobject, group), -ENOMEM)
__KPOOL_ROW(sysfs_create_link, FAILS, 0, int, (kobject, target, name), -ENOMEM)
__KPOOL_ROW(sysfs_create_file_ns, FAILS, 0, int, (kobject, plain_attribute, p), -ENOMEM)
__KPOOL_ROW(sysfs_create_bin_file, FAILS, 0, int, (kobject, bin_attribute), -ENOMEM)
__KPOOL_ROW(device_create_file, FAILS, 0, int, (dev, attribute), -ENOMEM)
__KPOOL_ROW(class_create, FAILS, 0, struct class *, (name), ERR_PTR(-ENOMEM))
__KPOOL_ROW(cdev_alloc, FAILS, 0, struct cdev *, (), NULL)

/* File systems and disks */
__KPOOL_ROW(new_inode, FAILS, 0, struct inode *, (super), NULL)
__KPOOL_ROW(d_alloc, FAILS, 0, struct dentry *, (dentry, qstr), NULL)
__KPOOL_ROW(d_alloc_name, FAILS, 0, struct dentry *, (dentry, name), NULL)
__KPOOL_ROW(d_make_root, FAILS, 0, struct dentry *, (inode), (iput(inode), NULL))
__KPOOL_ROW(posix_acl_clone, FAILS, 0, struct posix_acl *, (acl, gfp), NULL)
__KPOOL_ROW(bio_alloc_bioset, FAILS_MEMPOOL, 0, struct bio *, (bdev, vectors, opf, gfp, bio_set),
	    NULL)
__KPOOL_ROW(bio_kmalloc, FAILS, 0, struct bio *, (vectors, gfp), NULL)
__KPOOL_ROW(bioset_init, FAILS, 0, int, (bio_set, length, mask, count), -ENOMEM)
__KPOOL_ROW(blk_mq_alloc_tag_set, FAILS, 0, int, (tag_set), -ENOMEM)
__KPOOL_ROW(__blk_alloc_disk, FAILS, 0, struct gendisk *, (limits, node, key), ERR_PTR(-ENOMEM))
__KPOOL_ROW(__blk_mq_alloc_disk, FAILS, 0, struct gendisk *, (tag_set, limits, data, key),
	    ERR_PTR(-ENOMEM))

/* The network */
__KPOOL_ROW(skb_clone, FAILS, 0, struct sk_buff *, (skb, gfp), NULL)
__KPOOL_ROW(skb_realloc_headroom, FAILS_ATOMIC, 0, struct sk_buff *, (skb, length), NULL)
__KPOOL_ROW(pskb_expand_head, FAILS, 0, int, (skb, from, to, gfp), -ENOMEM)
__KPOOL_ROW(build_skb, FAILS_ATOMIC, 0, struct sk_buff *, (data, length), NULL)
__KPOOL_ROW(alloc_netdev_mqs, FAILS, 0, struct net_device *,
	    (count, name, naming, setup, first, last), NULL)
__KPOOL_ROW(alloc_etherdev_mqs, FAILS, 0, struct net_device *, (count, first, last), NULL)
__KPOOL_ROW(gro_cells_init, FAILS, 0, int, (gro_cells, netdev), cleared(gro_cells))
__KPOOL_ROW(dst_cache_init, FAILS, 0, int, (dst_cache, gfp), cleared(dst_cache))
__KPOOL_ROW(metadata_dst_alloc, FAILS, 0, struct metadata_dst *, (naming, metadata, gfp), NULL)
__KPOOL_ROW(sk_alloc, FAILS, 0, struct sock *, (net, family, gfp, proto, count), NULL)
__KPOOL_ROW(sock_create_kern, FAILS, 0, int, (net, family, from, to, socket), -ENOMEM)
