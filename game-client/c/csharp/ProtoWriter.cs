using System;
using System.Runtime.CompilerServices;
using System.Text;

// Only generated code calls these members, and each is named after the protobuf type that it writes.
#pragma warning disable 1591

namespace Outrigger.Protobuf
{
    /// <summary>Encodes one message after another into the same buffer.</summary>
    public sealed class ProtoWriter
    {
        // Above the library's limit of 100, which has the more precise error.
        const int MaxDepth = 128;
        const int MaxVarintBytes = 10;

        int depth;

        internal byte[] Bytes = new byte[256];
        internal int Length;

        internal ProtoWriter() { }

        internal void Encode(IMessage message)
        {
            if (message == null) throw new ArgumentNullException(nameof(message));
            Length = depth = 0;
            message.WriteTo(this);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ProtoWriter WriteTag(uint tag)
        {
            WriteUInt64(tag);
            return this;
        }

        /// <summary>Starts a length-delimited value, and returns the argument for <see cref="End"/>.</summary>
        public int Begin()
        {
            if (++depth > MaxDepth) throw new ArgumentException("the message contains itself, or is nested over " + MaxDepth + " levels deep");
            Reserve(1);
            return ++Length;
        }

        public void End(int start)
        {
            depth--;
            var length = Length - start;
            if (length < 0x80) Bytes[start - 1] = (byte)length;
            else InsertLength(start, length);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void WriteUInt64(ulong value)
        {
            Reserve(MaxVarintBytes);
            var bytes = Bytes;
            var length = Length;
            for (; value >= 0x80; value >>= 7) bytes[length++] = unchecked((byte)(value | 0x80));
            bytes[length] = (byte)value;
            Length = length + 1;
        }

        public void WriteFixed32(uint value)
        {
            Reserve(4);
            var bytes = Bytes;
            var length = Length;
            bytes[length] = unchecked((byte)value);
            bytes[length + 1] = unchecked((byte)(value >> 8));
            bytes[length + 2] = unchecked((byte)(value >> 16));
            bytes[length + 3] = (byte)(value >> 24);
            Length = length + 4;
        }

        public void WriteFixed64(ulong value)
        {
            WriteFixed32(unchecked((uint)value));
            WriteFixed32((uint)(value >> 32));
        }

        public void WriteBool(bool value) => WriteUInt64(value ? 1UL : 0UL);
        public void WriteUInt32(uint value) => WriteUInt64(value);
        public void WriteInt32(int value) => WriteInt64(value);
        public void WriteInt64(long value) => WriteUInt64(unchecked((ulong)value));
        public void WriteSInt32(int value) => WriteSInt64(value);
        public void WriteSInt64(long value) => WriteInt64((value << 1) ^ (value >> 63));
        public void WriteSFixed32(int value) => WriteFixed32(unchecked((uint)value));
        public void WriteSFixed64(long value) => WriteFixed64(unchecked((ulong)value));
        public void WriteFloat(float value) => WriteSFixed32(BitConverter.SingleToInt32Bits(value));
        public void WriteDouble(double value) => WriteSFixed64(BitConverter.DoubleToInt64Bits(value));

        public void WriteString(string value)
        {
            value = value ?? "";
            var start = Begin();
            Reserve(checked(3 * value.Length));
            Length += Encoding.UTF8.GetBytes(value, 0, value.Length, Bytes, Length);
            End(start);
        }

        public void WriteBytes(ArraySegment<byte> value)
        {
            WriteInt32(value.Count);
            Reserve(value.Count);
            if (value.Count > 0) Buffer.BlockCopy(value.Array, value.Offset, Bytes, Length, value.Count);
            Length += value.Count;
        }

        public void WriteMessage(IMessage value)
        {
            var start = Begin();
            value?.WriteTo(this);
            End(start);
        }

        // `Begin` left one byte for the length, so a longer prefix moves the value.
        void InsertLength(int start, int length)
        {
            var extraBytes = 0;
            for (var rest = length >> 7; rest != 0; rest >>= 7) extraBytes++;
            Reserve(MaxVarintBytes);
            Buffer.BlockCopy(Bytes, start, Bytes, start + extraBytes, length);
            Length = start - 1;
            WriteInt32(length);
            Length += length;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        void Reserve(int byteCount)
        {
            if (Bytes.Length - Length < byteCount) Grow(byteCount);
        }

        void Grow(int byteCount) => Array.Resize(ref Bytes, checked(2 * (Length + byteCount)));
    }
}
