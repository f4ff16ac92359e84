/* Halves sorted rows until few are left before the first that is not below a node and a unit.
   An edge has five columns. A fold has three, and no node. */
static const u16 *Seek(const u16 *row, unsigned count, unsigned width, u16 node, u16 unit) {
    while (count > 4) {
        const u16 *middle = row + count / 2 * width;
        u32 key = width == 5 ? (u32)middle[0] << 16 | middle[2] : middle[1];
        row = key < ((u32)node << 16 | unit) ? middle : row;
        count -= count / 2;
    }
    return row;
}
